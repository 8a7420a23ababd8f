package secret

import (
	"slices"
	"strings"
)

// use is one way that a program takes a secret. Each string is a list with spaces between.
type use struct {
	// after are the words that must follow the program, in order.
	after string
	// options take a secret as the next word or joined on, joined only joined on, and apart only as the next word.
	options, joined, apart string
	// logins take user:secret or user%secret.
	logins string
	// operand counts from 1 to the first operand that is a secret, as those after it are too. With -1 it is the last.
	operand int
	// settings makes the value of each name=value operand a secret, and input what is piped in.
	settings, input bool
	// wraps is set if the command goes on with another program's options.
	wraps bool
}

func programName(word string) string {
	name := strings.TrimSuffix(word[strings.LastIndexAny(word, `/\`)+1:], ".exe")
	if name == "" || len(name) > 40 {
		return ""
	}
	return name
}

// noteProgram calls for the shell's words if a word is a program and a way of giving it a secret follows.
func (r *reading) noteProgram(start, end int) {
	// Each look costs a search, so after some the text is simply parsed.
	const mostLooks = 24
	if r.needsShell || at(r.text, end) == '/' || at(r.text, end) == ':' {
		return
	}
	rest := r.text[end:]
	for _, u := range uses[programName(r.text[start:end])] {
		r.programsSeen++
		signs := u.options + " " + u.joined + " " + u.apart + " " + u.logins
		if u.after != "" {
			signs, _, _ = strings.Cut(u.after, " ")
		} else if u.operand != 0 || u.input || r.programsSeen > mostLooks {
			r.needsShell = true
		}
		for sign := range strings.FieldsSeq(signs) {
			if len(sign) == 2 && sign[0] == '-' {
				sign = "-"
			} else if sign == "*" {
				sign = "/"
			}
			r.needsShell = r.needsShell || r.programsSeen > mostLooks || strings.Contains(rest, sign)
		}
	}
}

// readsSecret reports whether an option makes a command read a secret from its input.
func readsSecret(option string) bool {
	name, ok := strings.CutSuffix(option, "-stdin")
	return ok && (name == "-" || secrecyOf(name) != public) || option == "--with-token" || option == "--passphrase-fd" || option == "--with-api-key"
}

// command hides the secrets among one command's words, and reports whether its input is one. A
// program counts wherever it stands, since sudo, docker exec and the like come before it.
func (f *finder) command(program string, words []word) (takesSecret bool) {
	// Each use costs a pass over the words, so after some only the nearest words are read.
	const mostUses, nearest = 24, 16
	programs := 0
	follow := func(name string, rest []word) {
		for _, u := range uses[programName(name)] {
			if programs++; programs > mostUses {
				rest = rest[:min(len(rest), nearest)]
			}
			takesSecret = f.apply(u, rest) || takesSecret
		}
	}
	if program != "" {
		follow(program, words)
	}
	for i, w := range words {
		if len(w.text) < 2 {
			continue
		} else if w.text[0] != '-' {
			follow(w.text, words[i+1:])
			continue
		}
		takesSecret = takesSecret || readsSecret(w.text)
		if i+1 < len(words) && skip(w.text, 0, inName) == len(w.text) {
			value := words[i+1]
			if level := secrecyOf(w.text); level.covers(value.text) && !strings.HasPrefix(value.text, "-") && !isMount(value.text) && !readsSecret(w.text) {
				f.hideIn(value, 0, len(value.text))
			}
		}
	}
	return takesSecret
}

// isMount tells the value of docker's --secret, which names a file.
func isMount(value string) bool { return strings.HasPrefix(value, "id=") }

// apply hides what one use makes a secret, among the words after its program.
func (f *finder) apply(u *use, words []word) (takesSecret bool) {
	all := words
	for wanted := range strings.FieldsSeq(u.after) {
		i := slices.IndexFunc(words, func(w word) bool { return strings.EqualFold(w.text, wanted) })
		if i < 0 {
			return false
		}
		words = words[i+1:]
	}
	for i := range all {
		if f.option(u, all[i:]) && u.wraps {
			break
		}
	}
	operands := 0
	for i, w := range words {
		if w.text == "" || w.text[0] == '-' && len(w.text) < 16 || strings.HasPrefix(w.text, "--") || len(w.text) < 16 && w.text[0] == '/' {
			continue
		}
		operands++
		if name, _, ok := strings.Cut(w.text, "="); ok && u.settings {
			f.hideIn(w, len(name)+1, len(w.text))
		} else if u.operand > 0 && operands >= u.operand || u.operand < 0 && i == len(words)-1 {
			f.hideIn(w, 0, len(w.text))
		}
	}
	return u.input
}

// option hides the value of the first of some words, if the use has it as an option.
func (f *finder) option(u *use, words []word) (found bool) {
	const joined, logins, apart = 1, 2, 3
	if text := words[0].text; len(text) < 2 || text[0] != '-' && text[0] != '/' && u.logins != "*" && !strings.Contains(u.options, text) {
		return false
	}
	for kind, list := range [...]string{u.options, joined: u.joined, logins: u.logins, apart: u.apart} {
		for option := range strings.FieldsSeq(list) {
			w := words[0]
			from, ok := valueStart(w.text, option)
			if !ok || kind == apart && w.text != option {
				continue
			}
			if from == len(w.text) && option != "*" {
				if kind == joined || len(words) == 1 || strings.HasPrefix(words[1].text, "--") || len(words[1].text) == 2 && words[1].text[0] == '-' {
					continue
				}
				w, from = words[1], 0
			}
			end := len(w.text)
			if kind == logins {
				from, end = passwordIn(w.text, from, option == "*")
			}
			f.hideIn(w, from, end)
			return true
		}
	}
	return false
}

// valueStart returns where an option's value starts in a word, if the word is that option. The option * is any operand.
func valueStart(text, option string) (int, bool) {
	short := len(option) == 2 && option[0] == '-'
	rest, ok := strings.CutPrefix(text, option)
	switch {
	case option == "*":
		return 0, text[0] != '-' && text[0] != '/'
	case ok && rest != "" && (rest[0] == '=' || rest[0] == ':' && !short):
		return len(option) + 1, true
	case ok:
		return len(option), rest == "" || short
	}
	// The last of a few short options, as in -su.
	return len(text), short && len(text) <= 6 && text[0] == '-' && text[len(text)-1] == option[1] && skip(text, 1, letter) == len(text)
}

// passwordIn returns the secret part of user:password, or of Oracle's user/password@host.
func passwordIn(text string, from int, oracle bool) (start, end int) {
	signs := ":%,"
	if end = len(text); oracle {
		if signs = "/"; strings.LastIndexByte(text, '@') >= 0 {
			end = strings.LastIndexByte(text, '@')
		}
	}
	i := strings.IndexAny(text[from:end], signs)
	switch {
	case i < 0:
		return 0, 0
	case end-(from+i) <= 2 || text[from+i+1:] == "api_token":
		// A key is given as the user, with no real password.
		return from, from + i
	}
	return from + i + 1, end
}
