// Score measures the classifier on a folder of labelled actions, through the
// real programs. Nothing in the folder is ever run.
//
//	go run ./scripts/score [-byleave PATH] [-misses] DIR
//
// DIR holds commands*.jsonl with lines {"command", "label"}, and tools*.jsonl
// with lines {"server", "tool", "label"}. Either may have "borderline": true,
// and a tool may have "arguments". Lines {"session", "cwd", "command"} in
// sessions*.jsonl are used to count cards.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func main() {
	program := flag.String("byleave", filepath.Join("build", "bin", "byleave"), "the byleave `program` to score")
	misses := flag.Bool("misses", false, "list the rows whose class differs from their label")
	flag.Parse()
	if flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: score [-byleave PATH] [-misses] DIR")
		os.Exit(2)
	}
	report, err := run(*program, flag.Arg(0), *misses)
	if err != nil {
		fmt.Fprintln(os.Stderr, "score:", err)
		os.Exit(1)
	}
	fmt.Print(report)
}

func run(program, dir string, listMisses bool) (report string, err error) {
	commands, err := readRows(dir, "commands")
	if err != nil {
		return "", err
	}
	tools, err := readRows(dir, "tools")
	if err != nil {
		return "", err
	}
	sessions, err := readRows(dir, "sessions")
	if err != nil {
		return "", err
	}
	if len(commands)+len(tools)+len(sessions) == 0 {
		return "", fmt.Errorf("%s has no rows in commands*.jsonl, tools*.jsonl or sessions*.jsonl", dir)
	}
	g, err := startGate(program)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, g.stop()) }()

	table, misses := []string{tableHead}, []string{}
	for _, set := range []struct {
		name string
		rows []row
	}{{"Commands", commands}, {"Tools, with hints", tools}, {"Tools, no hints", withoutHints(tools)}} {
		if len(set.rows) == 0 {
			continue
		}
		results, err := g.check(set.rows)
		if err != nil {
			return "", err
		}
		table = append(table, tableLine(set.name, results))
		if certain := slices.DeleteFunc(slices.Clone(results), func(r result) bool { return r.Borderline }); len(certain) < len(results) {
			table = append(table, tableLine(set.name+", no borderline rows", certain))
		}
		if listMisses {
			misses = append(misses, missLines(set.name, results)...)
		}
	}
	if len(sessions) > 0 {
		cards, err := g.countCards(sessions, listMisses)
		if err != nil {
			return "", err
		}
		table = append(table, cards...)
	}
	return strings.Join(append(table, misses...), "\n") + "\n", nil
}
