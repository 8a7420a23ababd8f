package main

import (
	"os"
	"strconv"

	"byleave/backend/client"
)

func undo(args []string) error {
	flags, asJSON := reporting()
	list := flags.Bool("list", false, "")
	operands, rest, err := parse(flags, args)
	if err != nil {
		return err
	}
	if len(rest) > 0 || len(operands) > 1 || *list && len(operands) > 0 {
		return usageError("expected: byleave undo [SEQ], or byleave undo --list")
	}
	request := &client.Request{Op: client.OpUndo}
	if len(operands) == 1 {
		if request.Seq, err = strconv.ParseInt(operands[0], 10, 64); err != nil || request.Seq < 1 {
			return usageError("%q is not the number of a log row; byleave undo --list shows them", operands[0])
		}
	}
	if request.Caller, err = shell(); err != nil {
		return err
	}
	if *list {
		request.Op = client.OpPoints
		return showEach(request, *asJSON)
	}
	reply, err := do(request)
	if err != nil {
		return err
	}
	if err := refusal(reply.Outcome); err != nil {
		return err
	}
	return show(os.Stdout, reply, *asJSON)
}
