package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"time"

	"byleave/backend/contain"
	"byleave/backend/present"
	"byleave/backend/setup"
)

func doctor(args []string) error {
	flags := flag.NewFlagSet("byleave doctor", flag.ExitOnError)
	asJSON := flags.Bool("json", false, "print the report as JSON")
	if _ = flags.Parse(args); flags.NArg() > 0 {
		return errors.New("byleave doctor takes no arguments")
	}
	machine, err := setup.Here()
	if err != nil {
		return err
	}
	folder, _ := os.Getwd() // without it, the projects that agents know are still checked
	report := machine.Doctor(folder)
	if err := contain.SelfTest(); err != nil {
		report.SandboxProblem = present.EscapeLine(err.Error())
	}
	if *asJSON {
		err = json.NewEncoder(os.Stdout).Encode(report)
	} else {
		printReport(report)
	}
	if err == nil && !report.OK {
		return errReported
	}
	return err
}

func printReport(report setup.Report) {
	for _, a := range report.Agents {
		if a.Installed {
			fmt.Printf("%-15s %s\n", a.Name, stateOf(a))
			printProblems(a.Problems)
			for _, p := range a.Advice {
				fmt.Printf("   Advice: %s\n      Fix: %s\n", p.Text, p.Fix)
			}
		}
	}
	if len(report.Problems) > 0 {
		fmt.Println("Byleave")
		printProblems(report.Problems)
	}
	if p := report.Policy; p != nil {
		fmt.Printf("The policy is version %d, last confirmed %s ago.\n", p.Version, time.Duration(p.AgeSeconds)*time.Second)
	}
	if report.SandboxProblem == "" {
		fmt.Println("The sandbox passed its self-test, so the mode Contained can be used.")
	} else {
		fmt.Println("The mode Contained cannot be used here:", report.SandboxProblem)
	}
	if report.OK {
		fmt.Println("The gate is running, and no problem was found.")
	}
}

func stateOf(a setup.Status) string {
	state := "wired"
	switch {
	case len(a.Problems) > 0:
		state = "needs attention"
	case !a.Wired:
		return "not wired, so nothing checks its calls: byleave setup " + a.ID
	case !a.Hooked:
		state = "wired, for connectors only"
	}
	if a.HeardAt != 0 {
		state += "; last heard from " + time.UnixMilli(a.HeardAt).Format("2006-01-02 15:04")
	}
	return state
}

func printProblems(problems []setup.Problem) {
	for _, p := range problems {
		fmt.Printf("  Problem: %s\n      Fix: %s\n", p.Text, p.Fix)
	}
}
