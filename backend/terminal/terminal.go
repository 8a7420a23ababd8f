// Package terminal is the gate's front in a terminal: cards, answered by key, and slash commands.
package terminal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"byleave/backend/connector"
	"byleave/backend/present"
	"byleave/backend/service"
)

// Run holds the terminal until the person quits or ctx ends.
func Run(ctx context.Context, s *service.Service) error {
	m := &model{service: s}
	program := tea.NewProgram(m, tea.WithContext(ctx), tea.WithoutSignalHandler())
	m.send = program.Send
	changed, stop := s.Changed.Listen()
	defer stop()
	go func() {
		program.Send(changedMsg{})
		for range changed {
			program.Send(changedMsg{})
		}
	}()
	if _, err := program.Run(); err != nil && ctx.Err() == nil {
		return err
	}
	return nil
}

type (
	changedMsg struct{}
	printedMsg struct{}
	// reportMsg is the news of work done in the background.
	reportMsg struct {
		text string
		err  error
	}
)

type model struct {
	service *service.Service
	send    func(tea.Msg)
	cards   []*present.Card
	// card is the one that keys answer.
	card *present.Card
	// printedTitle is the one that it had when it was printed.
	printedTitle string
	// drawing is set until the last card or question is on the screen, where it has been since shownAt.
	drawing bool
	shownAt time.Time
	// lastKey was pressed, or repeated, at lastKeyAt. held is set if it was dropped as a repeat.
	lastKey   string
	lastKeyAt time.Time
	held      bool
	// cursor is the index of the offer that Enter would give.
	cursor int
	// prompt is set while the person is typing a line or confirming.
	prompt *prompt
	// listed is what the numbers of the last /permissions refer to.
	listed listing
	// sessionIDs are those of the last /sessions.
	sessionIDs []string
	// reviews is what the last /connectors showed. unaccepted is how many there were when the person was last told.
	reviews    []connector.Review
	unaccepted int

	// output is what is still to be printed above the live lines.
	output   []string
	printing bool
	// Each batch of output ends by asking where the cursor is, and the reply shows that the terminal has
	// drawn the batch. Written is not drawn: over a slow link, megabytes can lie between the two.
	asked, replied int
	// probed is how many batches came before the probe that is under way, if one is.
	probed int
	width  int
}

func (m *model) Init() tea.Cmd {
	m.print(bold.Render("Byleave is running.") + " Cards appear here. Type /help for commands; Ctrl+C stops the gate.")
	m.mentionUnfinished()
	return nil
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var probe tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width = msg.Width
	case printedMsg, tea.CursorPositionMsg, tea.TerminalVersionMsg:
		m.noteProgress(msg)
	case reportMsg:
		m.report(msg.err, msg.text)
	case confirmMsg:
		m.ask(msg)
	case changedMsg:
		count := len(m.service.Connectors.Reviews())
		if count > m.unaccepted {
			m.print(warning.Render("New or changed: " + present.Count(count, "tool") + ". Type /connectors to review."))
		}
		m.unaccepted = count
	case tea.PasteMsg:
		if m.prompt != nil && !m.prompt.confirm {
			m.prompt.text += strings.TrimSpace(msg.Content)
		}
	case tea.KeyPressMsg:
		if msg.String() == "ctrl+c" {
			return m, tea.Quit
		}
		probe = m.probe()
		m.press(msg)
	}
	m.refresh()
	return m, tea.Batch(probe, m.flush())
}

// probe recovers from replies that will never come, as when the terminal was detached. A key shows that one is
// there now, and its reply to a question of another kind shows that it has drawn all that it is going to.
func (m *model) probe() tea.Cmd {
	if !m.drawing || m.printing || m.probed > 0 {
		return nil
	}
	m.probed = m.asked
	return tea.RequestTerminalVersion
}

// flush prints pending output, one batch at a time so that it stays in order.
func (m *model) flush() tea.Cmd {
	if m.printing || len(m.output) == 0 {
		return nil
	}
	text := strings.Join(m.output, "\n")
	m.output, m.printing = nil, true
	m.asked++
	return tea.Sequence(tea.Println(text), tea.RequestCursorPosition, func() tea.Msg { return printedMsg{} })
}

// noteProgress starts the wait for keys once all output is on the screen. For a terminal that has
// never replied, written has to do.
func (m *model) noteProgress(msg tea.Msg) {
	switch msg.(type) {
	case printedMsg:
		m.printing = false
	case tea.CursorPositionMsg:
		m.replied++
	case tea.TerminalVersionMsg:
		m.replied, m.probed = max(m.replied, m.probed), 0
	}
	if m.drawing && !m.printing && len(m.output) == 0 && (m.replied == 0 || m.replied >= m.asked) {
		m.drawing, m.shownAt = false, time.Now()
	}
}

func (m *model) print(text string) { m.output = append(m.output, text) }

// report prints done, or the error if there is one.
func (m *model) report(err error, done string) {
	if err != nil {
		done = danger.Render(present.Escape(err.Error()))
	}
	m.print(done)
}

// refresh keeps to the current card while it waits, and otherwise shows the oldest.
func (m *model) refresh() {
	m.cards = m.service.Desk.Cards()
	if i := m.position(); i >= 0 {
		if m.cards[i].Digest != m.card.Digest {
			m.print(warning.Render("That request changed while it waited."))
			m.show(m.cards[i])
		}
		// Its findings change nothing that keys depend on.
		m.card, m.cursor = m.cards[i], min(m.cursor, len(choices(m.cards[i]))-1)
		return
	}
	if m.card != nil {
		m.print(faint.Render("That request ended without your answer."))
		m.card = nil
	}
	if len(m.cards) > 0 {
		m.show(m.cards[0])
	}
}

func (m *model) position() int {
	return slices.IndexFunc(m.cards, func(c *present.Card) bool { return m.card != nil && c.ID == m.card.ID })
}

func (m *model) show(card *present.Card) {
	m.card, m.drawing, m.cursor, m.held = card, true, 0, false
	m.printedTitle = card.Title
	m.print(renderCard(card))
}

// ask puts a question that arrives at a time of its own. Like a card, it must not take a key meant for something else.
func (m *model) ask(msg confirmMsg) {
	m.print(msg.text)
	m.prompt = &prompt{label: msg.question, confirm: true, sudden: true, submit: func(string) { msg.confirmed() }}
	m.drawing = true
}

func (m *model) press(key tea.KeyPressMsg) {
	m.held = m.mayBeHeld(key.String())
	meant := !m.held && !m.drawing && time.Since(m.shownAt) >= present.SettleTime
	switch {
	case m.prompt != nil:
		if meant || !m.prompt.sudden {
			m.edit(key)
		}
	case key.Text == "/":
		m.prompt = &prompt{text: "/", submit: m.command}
	case m.card != nil && meant:
		m.answerKey(key.String())
	}
}

func (m *model) View() tea.View {
	var lines []string
	switch {
	case m.prompt != nil:
		lines = append(lines, m.prompt.line())
	case m.card != nil && m.drawing:
		lines = append(lines, faint.Render("Drawing the card…"))
	case m.card != nil:
		lines = append(renderFindings(m.card, m.printedTitle, m.width), renderOffers(m.card, m.cursor, len(m.cards)-1, m.width)...)
		if m.held {
			lines = append(lines, warning.Render("That key may be held down. Wait a second, then press it again."))
		}
	default:
		status := m.service.Gate.Status()
		line := fmt.Sprintf("%s in %s · nothing needs you", status.User, status.Organization)
		if status.User == "" {
			line = "Signed out, so everything is refused · /signin"
		} else if obstacle := status.Obstacle; obstacle != "" {
			line = "Everything is refused: " + present.EscapeLine(obstacle)
		}
		lines = append(lines, faint.Render(line))
	}
	return tea.NewView(strings.Join(lines, "\n"))
}

var errUnknownCommand = errors.New("that is not a command; type /help")
