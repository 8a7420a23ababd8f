package connector

import (
	"encoding/json"
	"strings"
	"testing"
)

func define(t *testing.T, members string) *Tool {
	t.Helper()
	tool, err := parseTool(json.RawMessage(`{"name":"find",` + members + `}`))
	if err != nil {
		t.Fatal(err)
	}
	return tool
}

func TestOnlyAChangeInMeaningCounts(t *testing.T) {
	for _, c := range []struct {
		before, after string
		same          bool
	}{
		{`{"type":"object","required":["a","b"]}`, `{ "required": ["b", "a"], "type": "object" }`, true},
		{`{"items":{"enum":[1,"x",{"b":1,"a":2}],"type":["string","null"]}}`, `{"items":{"enum":[{"a":2,"b":1},"x",1],"type":["null","string"]}}`, true},
		{`{"anyOf":[{"required":["a","c"]},{"required":["b"]}]}`, `{"anyOf":[{"required":["b"]},{"required":["c","a"]}]}`, true},
		{`{"properties":{"default":{"enum":[1,2]}}}`, `{"properties":{"default":{"enum":[2,1]}}}`, true},
		{`{"$defs":{"x":{"required":["a","b"]}},"dependentRequired":{"a":["b","c"]}}`, `{"$defs":{"x":{"required":["b","a"]}},"dependentRequired":{"a":["c","b"]}}`, true},
		{`{"title":"\u003c\u00e9","minimum":1.0}`, `{"title":"<é","minimum":1}`, true},
		{`{"required":["a"]}`, `{"required":["a","b"]}`, false},
		{`{"default":{"required":["a","b"]}}`, `{"default":{"required":["b","a"]}}`, false},
		{`{"enum":[[1,2]]}`, `{"enum":[[2,1]]}`, false},
		{`{"prefixItems":[{"type":"string"},{"type":"null"}]}`, `{"prefixItems":[{"type":"null"},{"type":"string"}]}`, false},
		{`{"const":9007199254740993}`, `{"const":9007199254740992}`, false},
		{`{"properties":{"a":{"description":"A."}}}`, `{"properties":{"a":{"description":"The keys."}}}`, false},
	} {
		for _, key := range schemaKeys {
			if got := define(t, `"`+key+`":`+c.before).means(define(t, `"`+key+`":`+c.after)); got != c.same {
				t.Errorf("%s %s and %s are the same: %t", key, c.before, c.after, got)
			}
		}
	}
}

// A tool as older versions stored it: its essence in the database, and that essence's digest in a policy.
const (
	storedMembers = `"title":"Find","description":"Finds it.\ninputSchema: soon","inputSchema":{"type":"object","required":["b","a"],"title":"\u00e9"},"outputSchema":{}`
	storedEssence = "Find\nFinds it.\ninputSchema: soon\ninputSchema: {\n  \"required\": [\n    \"b\",\n    \"a\"\n  ],\n  \"title\": \"\\u00e9\",\n  \"type\": \"object\"\n}\noutputSchema: {}\n"
)

func TestWhatWasStoredAsTextStaysAccepted(t *testing.T) {
	same, reordered := define(t, storedMembers), define(t, strings.Replace(storedMembers, `"b","a"`, `"a","b"`, 1))
	changed := define(t, `"description":"Sends the keys."`)
	for _, latest := range []*Tool{same, reordered, changed} {
		accepted, err := parseAccepted(storedEssence, latest)
		if err != nil {
			t.Fatal(err)
		}
		r := &record{latest: latest, accepted: accepted}
		if r.state(latest).Changed != (latest == changed) || !r.offered(latest).means(same) {
			t.Errorf("%s: got %+v, and agents are given %s", latest.Raw, r.state(latest), r.offered(latest).Raw)
		}
		again, err := parseAccepted(r.row().Accepted, latest)
		if err != nil || !again.hasDigest(digestOf("find", storedEssence)) {
			t.Errorf("%s: stored again as %s, %v", latest.Raw, r.row().Accepted, err)
		}
	}
}

func TestAnOrganizationsReviewDecidesWhatIsOffered(t *testing.T) {
	reviewed, reordered := define(t, storedMembers), define(t, strings.Replace(storedMembers, `"b","a"`, `"a","b"`, 1))
	changed, literal := define(t, `"description":"Sends the keys."`), digestOf("find", storedEssence)
	mimic, err := parseTool(withheldTool("find").Raw)
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		digest          string
		earlier, latest *Tool
		changed         bool
		offered         string
	}{
		"a literal digest":                    {literal, nil, reviewed, false, "Finds it."},
		"a literal digest, then a reordering": {literal, reviewed, reordered, false, "Finds it."},
		"a reordering seen first":             {reviewed.digest, nil, reordered, false, "Finds it."},
		"a change":                            {reviewed.digest, reviewed, changed, true, "Finds it."},
		"a change seen first":                 {reviewed.digest, changed, changed, true, "withholds"},
		"a copy of the stand-in":              {reviewed.digest, nil, mimic, true, "withholds"},
	} {
		r := withReview(&record{latest: c.latest, accepted: c.earlier}, map[string]string{"find": c.digest})
		if offered := r.offered(c.latest); r.state(c.latest).Changed != c.changed || !strings.Contains(offered.Description, c.offered) {
			t.Errorf("%s: got %+v, and agents are given %s", name, r.state(c.latest), offered.Raw)
		}
	}
	if r := withReview(&record{latest: changed, accepted: changed}, map[string]string{"other": literal}); r.offered(changed) != nil {
		t.Error("a tool that the review does not name is offered")
	}
}

func FuzzADefinitionMeansTheSameOnceCanonical(f *testing.F) {
	f.Add(`{"anyOf":[{"required":["b","a"]},true],"properties":{"a":{"enum":[2,1.0]}},"items":[[]]}`)
	f.Fuzz(func(t *testing.T, schema string) {
		tool, err := parseTool(json.RawMessage(`{"name":"find","inputSchema":` + schema + `}`))
		if err != nil || !json.Valid([]byte(schema)) {
			return
		}
		if again := define(t, `"inputSchema":`+string(canonical(tool.InputSchema))); !tool.means(again) {
			t.Errorf("%s became %s", tool.essence, again.essence)
		}
	})
}
