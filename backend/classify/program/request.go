package program

import (
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/inline"
	"byleave/backend/classify/verb"
)

// Request is the role of an input that is sent as the body of an HTTP request.
const Request Role = "request"

const whyRequest = "asks a server to delete something"

var (
	bodyOptions   = verb.NewSet("-d --data --data-binary --data-ascii --data-raw --data-urlencode --json -F --form --form-string --url-query --post-data --body-data --raw")
	uploadOptions = verb.NewSet("-T --upload-file --post-file --body-file -u --user -a --auth --password -n --netrc --oauth2-bearer")
	methodOptions = verb.NewSet("-X --request --method")
	lookMethods   = verb.NewSet("get head options")
	sendMethods   = verb.NewSet("post put patch delete")
)

// request reads what an HTTP client sends.
func request(j *judgement) {
	var bodies []string
	for _, o := range j.options {
		switch {
		case bodyOptions.Has(o.name) && o.role != "":
			j.sends, bodies = true, append(bodies, o.value)
			if name, ok := strings.CutPrefix(o.value, "@"); ok {
				j.Bodies = append(j.Bodies, name)
			}
			j.SendsInput = j.SendsInput || strings.HasSuffix(o.value, "@-")
		case o.name == "-H" || o.name == "--header":
			bodies = append(bodies, strings.Replace(o.value, ":", "=", 1))
		case uploadOptions.Has(o.name) && (o.name != "-T" && o.name != "-a" || j.Program != "wget"), methodOptions.Has(o.name) && !lookMethods.Has(strings.ToLower(o.value)):
			j.sends = true
		}
		if o.name == "--post-file" || o.name == "--body-file" {
			j.Bodies = append(j.Bodies, o.value)
		}
	}
	j.Shows = j.has("-v", "--verbose", "--trace", "--trace-ascii", "--debug", "--offline")
	takesItems := j.Program != "curl" && j.Program != "wget"
	j.SendsInput = j.SendsInput || takesItems
	for i, operand := range j.operands {
		if _, query, ok := strings.Cut(operand, "?"); ok {
			bodies = append(bodies, query)
		}
		if takesItems && j.rule.roleOf(i) == data {
			j.sends, bodies = j.sends || strings.Contains(operand, "="), append(bodies, strings.NewReplacer(":=", "=", "==", "=").Replace(operand))
		}
		j.sends = j.sends || takesItems && sendMethods.Has(strings.ToLower(operand))
	}
	if slices.ContainsFunc(bodies, inline.BodyDeletes) || j.sends && slices.ContainsFunc(j.operands, inline.AddressDeletes) {
		j.Raise(action.Destructive, whyRequest)
	}
	if !takesItems {
		download(j)
	}
}
