package setup

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"byleave/backend/client"
	"byleave/backend/present"
	"byleave/backend/setup/document"
)

// Codex runs a hook only while config.toml holds the digest of its entry, under
// a key made of its file and its position. Without that, calls run unchecked.

const untrusted = "Codex does not trust Byleave's hooks, so it skips them."

var wordStart = regexp.MustCompile(`\B[A-Z]`)

func codexEvent(event string) string {
	return strings.ToLower(wordStart.ReplaceAllString(event, "_$0"))
}

// trustPaths returns where a handler's trust is kept. Codex may or may not resolve a link to its folder.
func (d *draft) trustPaths(event string, group, index int) (paths []path) {
	files := []string{d.hookFile}
	if folder, err := filepath.EvalSymlinks(d.folder); err == nil && folder != d.folder {
		files = append(files, filepath.Join(folder, filepath.Base(d.hookFile)))
	}
	for _, file := range files {
		paths = append(paths, path{"hooks", "state", fmt.Sprintf("%s:%s:%d:%d", file, codexEvent(event), group, index)})
	}
	return paths
}

func (d *draft) trustInCodex(h hookEntry, p hookPlace) {
	h.handler = maps.Clone(h.handler)
	h.handler["async"] = false
	identity := h.group()
	identity["event_name"] = codexEvent(h.event)
	trust := object{"trusted_hash": "sha256:" + digest(document.Compact(identity))}

	config := d.settings(d.serverFile)
	for _, at := range d.trustPaths(h.event, p.group, p.index) {
		state, _ := config.Get(at).(object)
		if state["enabled"] != false && state["trusted_hash"] == trust["trusted_hash"] {
			continue
		}
		// A later Codex may take its digest another way, and the person may have trusted the hook there.
		if state == nil || d.file(d.hookFile).changed() || !d.askCodex().runs {
			d.set(config, at, trust, untrusted)
		}
	}
}

// closeGapInCodex withdraws the trust of a handler that is about to be
// removed, and lets that of the handlers after it follow them to their new positions.
func (d *draft) closeGapInCodex(event string, gap hookPlace) {
	config := d.settings(d.serverFile)
	for _, at := range d.trustPaths(event, gap.group, gap.index) {
		config.Delete(at)
	}
	groups, _ := d.settings(d.hookFile).Get(path{"hooks", event}).([]any)
	for g, group := range groups {
		fields, _ := group.(object)
		handlers, _ := fields["hooks"].([]any)
		for i := range handlers {
			var to []path
			if gap.alone && g > gap.group {
				to = d.trustPaths(event, g-1, i)
			} else if g == gap.group && i > gap.index {
				to = d.trustPaths(event, g, i-1)
			}
			for spelling, from := range d.trustPaths(event, g, i) {
				if state, found := config.Get(from).(object); found && to != nil {
					config.Set(to[spelling], state)
					config.Delete(from)
				}
			}
		}
	}
}

// codexVerdict is what Codex itself says of Byleave's hooks.
type codexVerdict struct {
	// answered is false if Codex is not on the path, or would not say.
	answered, runs bool
	// complaint is why it could not load its settings, if it could not.
	complaint string
}

// checkWithCodex has the last word on wiring that looks right.
func (d *draft) checkWithCodex() []Problem {
	switch verdict := d.askCodex(); {
	case verdict.complaint != "":
		return []Problem{problem("Codex cannot load its settings: "+present.RedactStart(verdict.complaint, 500), "Correct them, and check again.")}
	case verdict.answered && !verdict.runs:
		return []Problem{problem(untrusted, "Start Codex, enter /hooks and trust them.")}
	}
	return nil
}

const codexPatience = 15 * time.Second

// askCodex starts Codex's app server, and has it list its hooks.
func (d *draft) askCodex() codexVerdict {
	ctx, stop := context.WithTimeout(context.Background(), codexPatience)
	defer stop()
	server := exec.CommandContext(ctx, "codex", "app-server")
	server.Dir, server.WaitDelay = d.folder, time.Second
	requests, inErr := server.StdinPipe()
	replies, outErr := server.StdoutPipe()
	if inErr != nil || outErr != nil || server.Start() != nil {
		return codexVerdict{}
	}
	defer func() { _, _ = requests.Close(), server.Wait() }()      // it has said all that it will
	defer context.AfterFunc(ctx, func() { _ = replies.Close() })() // its children may hold the pipe open
	return listCodexHooks(requests, replies, d.folder)
}

func listCodexHooks(requests io.Writer, replies io.Reader, folder string) codexVerdict {
	// A request that cannot be sent gets no reply, which is dealt with below.
	send := func(request object) { _ = json.NewEncoder(requests).Encode(request) }
	send(object{"id": 1, "method": "initialize", "params": object{"clientInfo": object{"name": "byleave", "version": client.Version}}})
	type hook struct {
		EventName, Command, TrustStatus string
		Enabled                         bool
	}
	type listing struct {
		Hooks  []hook
		Errors []struct{ Message string }
	}
	for decoder := json.NewDecoder(replies); ; {
		var reply struct {
			ID     int
			Result struct{ Data []listing }
		}
		switch {
		case decoder.Decode(&reply) != nil, reply.ID == 2 && len(reply.Result.Data) == 0:
			return codexVerdict{}
		case reply.ID == 1:
			send(object{"method": "initialized"})
			send(object{"id": 2, "method": "hooks/list", "params": object{"cwds": []string{folder}}})
		case reply.ID == 2 && len(reply.Result.Data[0].Errors) > 0:
			return codexVerdict{answered: true, complaint: reply.Result.Data[0].Errors[0].Message}
		case reply.ID == 2:
			return codexVerdict{answered: true, runs: slices.ContainsFunc(reply.Result.Data[0].Hooks, func(h hook) bool {
				return h.EventName == "preToolUse" && ourHook.MatchString(h.Command) && h.Enabled && h.TrustStatus == "trusted"
			})}
		}
	}
}
