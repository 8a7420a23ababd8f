package classify

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"byleave/backend/action"
)

// fill puts many empty files in a folder.
func (m machine) fill(folder string, count int) {
	m.write(folder+"/0.png", "")
	for i := 1; i < count; i++ {
		m.must(os.Link(m.path(folder+"/0.png"), m.path(fmt.Sprintf("%s/%d.png", folder, i))))
	}
}

func TestEachPartSaysWhereItRuns(t *testing.T) {
	m := newMachine(t, "pay/.git/", "pay/Cargo.toml", "app/link -> ../pay")
	for text, want := range map[string]string{
		"git push": "app", "cd ../pay && git push": "pay", "cd link; git push": "pay", "git -C ~/pay push": "pay", "git -C .. -C pay push": "pay",
		"(cd ../pay); git push": "app", "pushd ../pay; git push": "pay", "pushd ../pay; popd; git push": "app", "cd ../pay; cd -; git push": "app",
		"cd none; git push": "app app/none", "git --git-dir=../pay/.git push": "app pay", "git --work-tree ../pay add .": "app pay",
		"GIT_DIR=../pay/.git git push": "app pay", "export GIT_DIR=~/pay/.git; git push": "app pay", "env GIT_WORK_TREE=../pay git add .": "app pay",
		"make -C ../pay": "pay", "npm --prefix ../pay test": "pay", "pnpm --dir ../pay build": "pay", "pnpm lint -C ../pay": "app pay",
		"yarn --cwd ../pay build": "pay", "env -C ../pay git push": "pay", "go -C ../pay test": "pay", "cargo test --manifest-path ../pay/Cargo.toml": "app pay",
		"bash -c 'cd ../pay && git push'": "pay", "for d in src ../pay; do git -C $d push; done": "app/src pay", "ssh host 'cd /srv; git push'": "app",
		"cd $D && git push": "app lost", "git -C \"$D\" push": "app lost", "GIT_DIR=$D git push": "app lost", "popd; git push": "app lost",
		"true || pushd src; popd; git push": "app app/src lost", "while true; do git push; cd ..; done": ". app lost",
	} {
		part := last(m.command(text))
		var got []string
		for _, folder := range part.Folders {
			name, _ := filepath.Rel(m.Home, folder)
			got = append(got, filepath.ToSlash(name))
		}
		if slices.Sort(got); part.Lost {
			got = append(got, "lost")
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %s", text, got, want)
		}
	}
	for _, a := range []action.Action{fileAction(action.OpWrite, "~/pay/a"), toolAction("get", "{}"), commandAction("git push"), {Kind: action.KindFetch, URL: "https://example.com"}} {
		if part := last(m.parts(a)); !slices.Equal(part.Folders, []string{m.Project}) || part.Lost {
			t.Errorf("%s: got %q", describe(a), part.Folders)
		}
		if parts, err := Action(&a, m.Env); err != nil || parts[0].Folders != nil || parts[0].Lost {
			t.Errorf("%s with no folder: got %+v and %v", describe(a), parts, err)
		}
	}
}

func TestEachPathSaysWhatHappensToIt(t *testing.T) {
	m := newMachine(t, "app/a", "app/b", "app/src/a")
	for text, want := range map[string]string{
		"cat a": "a reads", "echo x > a": "a replaces", "echo x >> a": "a writes", "echo x > c": "c writes new", "tee -a a": "a writes", "touch a": "a writes",
		"sed -i s/x/y/ a": "a writes", "rm -r src": "src deletes", "chmod -R u+w src": "src writes", "mkdir c": "c writes new", "cp a b": "b replaces",
		"cp -n a b": "b writes", "cp a src": "src/a replaces", "cp b src": "src/b writes new", "mv a c": "a writes", "git restore src": "src replaces",
		"find src -delete": "src deletes", "unlisted a": "a writes", "unlisted api/v1/users": "api/v1/users reads",
	} {
		name, _, _ := strings.Cut(want, " ")
		paths := m.command(text)[0].Paths
		i := slices.IndexFunc(paths, func(p action.Path) bool { return p.Given == m.path("app/"+name) })
		if i < 0 {
			t.Errorf("%s: %s is not among %+v", text, name, paths)
			continue
		}
		got := name + " " + []string{"reads", "writes", "replaces", "deletes"}[paths[i].Access]
		if paths[i].New {
			got += " new"
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestALargeFolderIsNeverAnError(t *testing.T) {
	m := newMachine(t, "app/images/byleave.toml")
	m.fill("app/images", 3000)
	for _, text := range []string{"mv images data", "rg x images", "wc -c images/*", "mv images/* src"} {
		if part := m.command(text)[0]; part.Unseen != "" || strings.HasPrefix(text, "mv") != (part.Guarded != "") {
			t.Errorf("%s: got unseen %q and guarded %q", text, part.Unseen, part.Guarded)
		}
	}
	for _, glob := range []string{" images/*z", " images/*"} {
		if parts := m.command("pwd; ls" + strings.Repeat(glob, 600) + "; pwd"); parts[0].Unseen != "" || parts[1].Unseen == "" || parts[2].Unseen != "" {
			t.Errorf("%s: the look that stopped is not marked on its own part", glob)
		}
	}
}

func TestBlindClassificationSeesNoFile(t *testing.T) {
	m := newMachine(t, "app/notes -> .env", "app/.env", "app/a")
	m.Blind = true
	for _, a := range append(commandActions("cat notes * | wc; grep -r x .", "cp -r src a", "echo x > ~/b"), fileAction(action.OpWrite, "a"), toolAction("get", "{}")) {
		for _, part := range m.parts(a) {
			if part.Unseen == "" || part.Private || part.ProjectEdit || slices.ContainsFunc(part.Paths, func(p action.Path) bool {
				return p.Given != p.Resolved || p.New || p.Access == action.Replaces
			}) {
				t.Errorf("%s: got %+v", describe(a), part)
			}
		}
	}
}

func TestRestrictionsSeeEveryNameOfAnOption(t *testing.T) {
	m := newMachine(t)
	for text, want := range map[string]string{
		"rm -Rf a": "-r --recursive --force", "sudo rm --recursive --force a": "-r -R -f", "rm --rec --forc a": "-r -f", "git -C src push -uf": "--force",
		"git push --force": "-f", "git push origin +main": "-f --force", "git commit -nm a": "--no-verify", "npm i -g a": "--global", "docker system prune -a": "--all",
	} {
		got := slices.Concat(last(m.command(text)).Spellings...)
		for option := range strings.FieldsSeq(want) {
			if !slices.Contains(got, option) {
				t.Errorf("%s: %s is not among %q", text, option, got)
			}
		}
	}
	for _, text := range []string{"git push --follow-tags", "kubectl apply -f a", "rm -- -f"} {
		if got := slices.Concat(last(m.command(text)).Spellings...); slices.Contains(got, "--force") {
			t.Errorf("%s: got %q", text, got)
		}
	}
}

func TestADispatchingToolIsJudgedByItsOperation(t *testing.T) {
	m := newMachine(t)
	for _, c := range []struct {
		tool, arguments, operations string
		class                       action.Class
	}{
		{"execute", `{"name":"deleteJiraIssue","inputs":{"name":"a"}}`, "deleteJiraIssue", action.Destructive},
		{"executeWrite", `{"name":"createJiraIssue"}`, "createJiraIssue", action.Write},
		{"call_tool", `{"tool_name":"add_comment","id":"7"}`, "add_comment", action.Write},
		{"jira", `{"operation":"editJiraIssue","name":"a"}`, "editJiraIssue", action.Write},
		{"invoke_api_endpoint", `{"endpoint_name":"remove_user"}`, "remove_user", action.Destructive},
		{"MULTI_EXECUTE_TOOL", `{"tools":[{"tool_slug":"SEND_MAIL"},{"tool_slug":"ADD_ROW"}]}`, "ADD_ROW SEND_MAIL", action.Write},
		{"issue_write", `{"method":"create"}`, "", action.Write},
		{"create_label", `{"name":"delete_me"}`, "", action.Write},
		{"run_workflow", `{"name":"build"}`, "", action.Write},
		{"get_tool_schema", `{"tool_name":"list_rows"}`, "", action.Read},
	} {
		part := m.parts(toolAction(c.tool, c.arguments))[0]
		if strings.Join(part.Operations, " ") != c.operations || part.Class != c.class || (part.Key == action.ToolKey("c", c.tool)) != (c.operations == "") {
			t.Errorf("%s %s: got %s, %q and key %q", c.tool, c.arguments, part.Class, part.Operations, part.Key)
		}
		if got := Dispatches(action.Tool{Name: c.tool, InputSchema: []byte(`{"properties":` + c.arguments + `}`)}); got != (c.operations != "") {
			t.Errorf("%s: Dispatches is %t", c.tool, got)
		}
	}
}
