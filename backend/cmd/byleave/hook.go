package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"byleave/backend/agent"
	"byleave/backend/client"
)

const (
	// deadlineMargin is how long before the agent gives up that the hook does. An agent that gives up may run the call.
	deadlineMargin = 10 * time.Second
	// firstReplyTimeout keeps a gate that hangs from holding the agent for as long as a person may.
	firstReplyTimeout = 2 * time.Minute
	// turnEndTimeout is the longest that the end of a turn holds the agent.
	turnEndTimeout = 2 * time.Second
)

// hookRun is one call of an agent's hook.
type hookRun struct {
	agent agent.Agent
	// home is the data folder, if the hook's entry names one.
	home     string
	deadline time.Time
	// turnEnd is set if the hook only brings that news. A refusal would make the agent work on.
	turnEnd bool
	// ended gets the answer, and any reason to stop waiting for it. The first counts.
	ended chan hookAnswer
}

// hookAnswer is what to print, unless there is an error.
type hookAnswer struct {
	output string
	err    error
}

// hook answers an agent's hook. Every failure is a refusal in the agent's own
// form, because agents take any other failure for no objection.
func hook(args []string) error {
	h := &hookRun{ended: make(chan hookAnswer)}
	answer := hookAnswer{err: h.configure(args)}
	if errors.Is(answer.err, flag.ErrHelp) {
		return answer.err
	} else if answer.err == nil {
		go h.answer()
		select {
		case answer = <-h.ended:
		case <-time.After(time.Until(h.deadline)):
			answer.err = fmt.Errorf("there was no answer before %s would have stopped waiting", h.agent.Name())
		}
	}
	if h.turnEnd {
		return nil
	}
	if answer.err == nil && answer.output != "" {
		_, answer.err = fmt.Println(answer.output)
	}
	if answer.err == nil {
		return nil
	}
	reason := fmt.Sprintf("Byleave refused this, so it did not run: %v. Tell the user, and do not work around it.", answer.err)
	if decided := (exitError{}); errors.As(answer.err, &decided) && decided.status == exitRefused && decided.message != "" {
		reason = decided.message
	}
	// Dying of a closed pipe would not count as a refusal.
	signal.Ignore(syscall.SIGPIPE)
	fmt.Println(h.agent.Refuse(reason))
	fmt.Fprintln(os.Stderr, reason)
	return exitError{status: agent.RefusalStatus}
}

func (h *hookRun) configure(args []string) error {
	if len(args) > 0 {
		h.agent = agent.Agent(args[0])
	}
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.StringVar(&h.home, "home", "", "")
	flags.BoolVar(&h.turnEnd, "turn-end", false, "")
	seconds := flags.Uint("timeout", uint(h.agent.DefaultTimeout().Seconds()), "")
	operands, rest, err := parse(flags, args)
	if err != nil {
		return err
	}
	if len(operands) != 1 || len(rest) > 0 || h.agent.Name() == "" {
		return errors.New("its hook was not started as `byleave hook claude|codex|gemini|opencode`")
	}
	timeout := time.Duration(min(*seconds, uint(agent.LongTimeout.Seconds()))) * time.Second
	h.deadline = time.Now().Add(timeout - min(deadlineMargin, timeout/4))
	if h.turnEnd {
		h.deadline = time.Now().Add(turnEndTimeout)
	}
	if h.home == "" {
		h.home, err = client.Home()
	} else {
		h.home, err = filepath.Abs(h.home)
	}
	return err
}

func (h *hookRun) answer() {
	var answer hookAnswer
	defer func() {
		if fault := recover(); fault != nil {
			answer.err = fmt.Errorf("its hook failed (%v)", fault)
		}
		h.ended <- answer
	}()
	answer.output, answer.err = h.ask()
}

// ask leaves the reading of the input to the gate, where it is quicker.
func (h *hookRun) ask() (output string, err error) {
	call := &client.HookCall{Agent: string(h.agent), Project: os.Getenv(agent.ProjectVariable), Deadline: h.deadline}
	call.Folder, _ = os.Getwd() // most inputs name their own, and the gate is stricter with none
	if call.Input, err = io.ReadAll(io.LimitReader(os.Stdin, client.LargestRequest+1)); err != nil {
		return "", err
	} else if len(call.Input) > client.LargestRequest {
		return "", client.ErrTooLarge
	}
	if h.turnEnd {
		// Anything else would be judged and logged, with nobody to heed the verdict.
		if read, err := h.agent.Read(call.Input, call.Folder, call.Project); err != nil || read.Event != agent.Rests {
			return "", err
		}
	}
	conn, err := client.Dial(h.home)
	if err != nil {
		// Only an action needs a gate.
		if read, err := h.agent.Read(call.Input, call.Folder, call.Project); err != nil || read.Event != agent.Asks {
			return "", err
		}
		if conn, err = client.Connect(h.home); err != nil {
			return "", err
		}
	}
	if err := conn.SetDeadline(time.Now().Add(firstReplyTimeout)); err != nil {
		return "", err
	}
	word, text, err := conn.Hook(call, func() {
		_ = conn.SetDeadline(time.Time{}) // if this fails, the card is withdrawn early
		h.watchAgent()
	})
	if err == nil && word != client.HookPasses {
		return "", exitError{exitRefused, text}
	}
	return text, err
}

// watchAgent ends the hook, and with it the card, when the agent cancels the call or goes away.
// It starts only once a card waits, so that calls which need none do not pay for it.
func (h *hookRun) watchAgent() {
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		for tick := time.Tick(100 * time.Millisecond); !abandoned() && len(stop) == 0; {
			<-tick
		}
		h.ended <- hookAnswer{err: errors.New("the call was cancelled while it waited for an answer")}
	}()
}
