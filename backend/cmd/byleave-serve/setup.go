package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"

	"byleave/backend/action"
	"byleave/backend/client"
	"byleave/backend/present"
	"byleave/backend/setup"
)

const setupUsage = `byleave setup [AGENT] [options]

Wires each installed agent to the gate, or the one named: claude, codex, gemini,
opencode, claude-desktop, cursor or vscode. It shows each change, and asks first.

  --yes       do not ask; wires hooks and the gateway, and does no more unless told to
  --move      also move the agent's MCP servers behind the gateway; each needs a yes on a card
  --login     also start Byleave at login; --login=false stops that
  --dry-run   show the changes and make none
  --undo      remove what set-up added, and put moved servers back
  --restore   put the agent's files back as they were before Byleave last changed them
`

// setupRun is one run of `byleave setup`.
type setupRun struct {
	*setup.Installation
	job               setup.Job
	yes, move, dryRun bool
	// login is nil unless the command line says.
	login   *bool
	answers *bufio.Reader
}

func setUp(args []string) (err error) {
	s := &setupRun{job: setup.Wire, answers: bufio.NewReader(os.Stdin)}
	named, err := s.parse(args)
	if err != nil {
		return err
	}
	if s.Installation, err = setup.Here(); err != nil {
		return err
	}
	agents, err := s.Agents(named)
	if err != nil {
		return err
	}
	if agents == nil {
		fmt.Println("No agent is installed. To wire one anyway, name it, as in: byleave setup claude")
	}
	var failed error
	for _, a := range agents {
		if err := s.setUpAgent(a); err != nil {
			fmt.Fprintf(os.Stderr, "byleave: %s: %s\n", a.Name, present.Escape(err.Error()))
			failed = errReported
		}
	}
	if s.job == setup.Undo && named == "" && s.login == nil && s.StartsAtLogin() && s.confirm("Stop starting Byleave at login?") == nil {
		s.login = new(false)
	}
	if err := s.setUpLogin(); err != nil {
		return err
	}
	return failed
}

func (s *setupRun) parse(args []string) (agent string, err error) {
	flags := flag.NewFlagSet("byleave setup", flag.ExitOnError)
	flags.Usage = func() { fmt.Print(setupUsage) }
	flags.BoolVar(&s.yes, "yes", false, "")
	flags.BoolVar(&s.yes, "y", false, "")
	flags.BoolVar(&s.move, "move", false, "")
	flags.BoolVar(&s.dryRun, "dry-run", false, "")
	undo, restore, login := flags.Bool("undo", false, ""), flags.Bool("restore", false, ""), flags.Bool("login", false, "")
	// The flag package stops at the agent's name, which may come before the options.
	if _ = flags.Parse(args); flags.NArg() > 0 {
		agent = flags.Arg(0)
		_ = flags.Parse(flags.Args()[1:])
	}
	flags.Visit(func(f *flag.Flag) {
		if f.Name == "login" {
			s.login = login
		}
	})
	switch {
	case flags.NArg() > 0:
		return "", errors.New("name one agent, or none for all")
	case *undo && *restore, s.move && (*undo || *restore):
		return "", errors.New("give only one of --move, --undo and --restore")
	case *undo:
		s.job = setup.Undo
	case *restore:
		s.job = setup.Restore
	}
	return agent, nil
}

func (s *setupRun) setUpAgent(a setup.Agent) error {
	request := setup.Request{Agent: a.ID, Job: s.job}
	if err := s.carryOut(a, request); err != nil || s.job != setup.Wire {
		return err
	}
	if !s.dryRun {
		folder, _ := os.Getwd() // without it, the projects that the agent knows are still checked
		printProblems(s.Check(a.ID, folder).Problems)
	}
	plan, err := s.Preview(request)
	for _, server := range plan.Servers {
		switch {
		case server.Obstacle != "":
			fmt.Printf("  The MCP server %s stays where it is: %s.\n", server.Label, server.Obstacle)
		case s.move || s.offer("Move the MCP server "+server.Label+" behind the gateway?"):
			request.Move = append(request.Move, server.Name)
		case s.yes || s.dryRun:
			fmt.Printf("  The MCP server %s can go behind the gateway: byleave setup %s --move\n", server.Label, a.ID)
		}
	}
	if request.Move == nil {
		return err
	}
	return s.carryOut(a, request)
}

// carryOut shows a request's changes and, with the person's yes, makes them.
func (s *setupRun) carryOut(a setup.Agent, request setup.Request) error {
	plan, err := s.Preview(request)
	if err != nil {
		return err
	}
	for _, change := range plan.Changes {
		fmt.Printf("\n%s: %s\n%s", a.Name, strings.TrimSuffix(change.Path+" ("+strings.ToLower(change.Note)+")", " ()"), change.Diff)
	}
	if s.dryRun {
		return nil
	}
	if len(plan.Changes) > 0 {
		if err := s.confirm("Make these changes?"); err != nil {
			return err
		}
	}
	result, err := s.Apply(request, socketGateway{})
	if err != nil {
		return err
	}
	done := map[setup.Job]string{setup.Wire: "is wired", setup.Undo: "is unwired", setup.Restore: "has its earlier settings"}[s.job]
	if result.Changed {
		fmt.Printf("%s %s. Restart it if it is running.\n", a.Name, done)
	} else {
		fmt.Printf("%s: nothing was changed.\n", a.Name)
	}
	for _, note := range result.Notes {
		fmt.Println(" ", note)
	}
	if len(result.Failures) > 0 {
		return errors.New(strings.Join(result.Failures, "\n"))
	}
	return nil
}

func (s *setupRun) setUpLogin() error {
	if s.login == nil && s.job == setup.Wire && s.CanStartAtLogin() && !s.StartsAtLogin() && s.offer("Start Byleave when you log in?") {
		s.login = new(true)
	}
	if s.login == nil || s.dryRun {
		return nil
	}
	if err := s.SetStartAtLogin(*s.login); err != nil {
		return err
	}
	fmt.Println(map[bool]string{true: "Byleave will start at login.", false: "Byleave will not start at login."}[*s.login])
	return nil
}

func (s *setupRun) confirm(question string) error {
	if s.yes || s.offer(question) {
		return nil
	}
	return errors.New("nothing was changed; answer y, or give --yes")
}

// offer asks about something that --yes does not include.
func (s *setupRun) offer(question string) bool {
	if s.yes || s.dryRun {
		return false
	}
	fmt.Print(question, " [y/N] ")
	answer, err := s.answers.ReadString('\n')
	if err != nil {
		fmt.Println()
	}
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}

// socketGateway reaches the connectors as any agent could, so adding one needs a yes on a card.
type socketGateway struct{}

func (socketGateway) do(request *client.Request) (client.Reply, error) {
	folder, err := client.Home()
	if err != nil {
		return client.Reply{}, err
	}
	conn, err := client.Connect(folder)
	if err != nil {
		return client.Reply{}, err
	}
	defer conn.Close()
	return conn.Do(request, func() { fmt.Printf("Waiting for your answer in Byleave about %s…\n", request.Name) })
}

func (g socketGateway) Has(connector string) bool {
	_, err := g.do(&client.Request{Op: client.OpLink, Name: connector})
	return err == nil
}

func (g socketGateway) Add(connector string, launch client.Launch) error {
	caller := action.Caller{Agent: "byleave setup", Process: os.Getpid()}
	reply, err := g.do(&client.Request{Op: client.OpConnect, Caller: caller, Name: connector, Launch: launch, Everywhere: true})
	if err == nil && reply.Outcome.Result != action.Allowed {
		return errors.New(reply.Outcome.Message)
	}
	return err
}

func (socketGateway) Remove(string) error { return errors.ErrUnsupported }
