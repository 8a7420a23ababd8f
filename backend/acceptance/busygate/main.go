// Command busygate is a gate with a tireless person at it, for a test to kill.
// It prints each change once the gate has confirmed it.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"sync/atomic"
	"time"

	"byleave/backend/action"
	"byleave/backend/gate"
	"byleave/backend/judge"
	"byleave/backend/service"
	"byleave/backend/store"
)

var (
	folder       = flag.String("folder", "", "the data folder")
	round        = flag.String("round", "", "a word that makes this run's commands its own")
	signOutAfter = flag.Duration("sign-out-after", time.Hour, "when to sign out")
)

func main() {
	flag.Parse()
	s, err := service.Start(service.Options{Folder: *folder, Front: service.Terminal})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("up")
	var leaving atomic.Bool
	go ask(s, &leaving)
	go restrict(s)
	time.AfterFunc(*signOutAfter, func() {
		leaving.Store(true)
		fmt.Println("leaving")
		if err := s.SignOut(); err != nil {
			log.Fatal(err)
		}
		fmt.Println("left")
	})
	for ; ; time.Sleep(time.Millisecond) {
		for _, card := range s.Desk.Cards() {
			reply := gate.Reply{ID: card.ID, Digest: card.Digest, Answer: action.AnswerOnce}
			if card.Offered(action.AnswerAlways) {
				reply.Answer = action.AnswerAlways
			}
			_ = s.Desk.Answer(reply) // a sign-out may have ended the card
		}
	}
}

func ask(s *service.Service, leaving *atomic.Bool) {
	project, _ := os.Getwd()
	for i := 0; !leaving.Load(); i++ {
		command := fmt.Sprintf("make %s-%d", *round, i)
		outcome := s.Gate.Ask(context.Background(), &gate.Request{
			Caller: action.Caller{Agent: "Codex", Folder: project},
			Action: action.Action{Kind: action.KindCommand, Command: command, Cwd: project},
		})
		if outcome.Answer == action.AnswerAlways {
			fmt.Println("choice", command)
		}
	}
}

func restrict(s *service.Service) {
	for i := 0; ; i++ {
		pattern := fmt.Sprintf("deploy %s-%d", *round, i)
		if s.Rules.Restrict(store.ByPerson, judge.Rule{Source: judge.SourceUser, Effect: judge.Deny, Target: judge.TargetCommand, Pattern: pattern}) == nil {
			fmt.Println("rule", pattern)
		}
		time.Sleep(10 * time.Millisecond)
	}
}
