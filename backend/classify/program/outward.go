package program

import (
	"net/netip"
	"slices"
	"strings"

	"byleave/backend/classify/verb"
)

var (
	// shippingVerbs are outward in any program, also as the name of a project's task.
	shippingVerbs = verb.NewSet("publish deploy release redeploy unpublish undeploy upload")
	// localWords keep such a name at home, as in "build:release" or "publishToMavenLocal".
	localWords = verb.NewSet("local localhost build assemble bundle compile test check lint notes dry prepare preview vendor")
	// hostClients send whatever they are told to the host that they are given.
	hostClients = verb.NewSet("rsync psql pgcli mysql mariadb mongo mongosh redis-cli valkey-cli sqlcmd clickhouse-client cqlsh pg_dump pg_restore mysqldump createdb dropdb nc ncat netcat telnet")
)

// outward says how a call is known to act beyond the project, or returns "".
func (j *judgement) outward() string {
	if p := j.says("outward", false); p != nil {
		return p.why
	}
	if hostClients.Has(j.Program) || j.sends {
		if slices.ContainsFunc(j.Hosts, func(host string) bool { return !isThisMachine(host) }) || j.sends && len(j.Hosts) == 0 {
			return "sends data to another machine"
		}
	}
	names := j.tasks()
	if j.rule.traits&verbs != 0 && len(j.operands) > 0 && j.Program != "git" && !finalVerbs.Has(j.operands[0]) {
		names = append(names, j.operands[:min(len(j.operands), 2)]...)
	}
	if j.leaf() == unknown {
		names = append(names, strings.TrimSuffix(j.Program, ".sh"))
	}
	for _, name := range names {
		if len(name) > maxVerbBytes || strings.ContainsAny(name, "/= ") || strings.Contains(name, ".") && name != "hex.publish" {
			continue
		}
		if words := verb.Split(name); slices.ContainsFunc(words, shippingVerbs.Has) && !slices.ContainsFunc(words, localWords.Has) && j.Program+" "+name != "dotnet publish" {
			return "publishes or deploys"
		}
	}
	return ""
}

func isThisMachine(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || err == nil && (address.IsLoopback() || address.IsUnspecified())
}
