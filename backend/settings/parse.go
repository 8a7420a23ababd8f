package settings

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2/unstable"

	"byleave/backend/action"
)

const (
	keyMode        = "permission_mode"
	keyCardTimeout = "card_timeout"
	keyRetention   = "log_retention_days"

	shortestTimeout = time.Second
	longestTimeout  = 23 * time.Hour // under the day that agents are set to wait
)

// document is a parsed file, with the place of each key's value.
type document struct {
	Settings
	values map[string]unstable.Range
}

func parse(path string, text []byte, scope Scope) (document, error) {
	doc := document{values: map[string]unstable.Range{}}
	var parser unstable.Parser
	parser.Reset(text)
	for parser.NextExpression() {
		expression := parser.Expression()
		var names []string
		var line int
		for keys := expression.Key(); keys.Next(); {
			names = append(names, string(keys.Node().Data))
			line = parser.Shape(keys.Node().Raw).Start.Line
		}
		written := strings.Join(names, ".")
		key := strings.ReplaceAll(strings.ToLower(written), "-", "_")
		err := errors.New("is set twice")
		if _, seen := doc.values[key]; !seen {
			err = doc.set(key, expression, scope)
		}
		if err != nil {
			return document{}, fmt.Errorf("%s, line %d: %s: %w", path, line, written, err)
		}
		doc.values[key] = expression.Value().Raw
	}
	if err := parser.Error(); err != nil {
		return document{}, syntaxError(path, text, err)
	}
	return doc, nil
}

func (d *document) set(key string, expression *unstable.Node, scope Scope) (err error) {
	switch {
	case expression.Kind != unstable.KeyValue:
		return errors.New("this file has no sections; put settings at the top level")
	case key != keyMode && key != keyCardTimeout && key != keyRetention:
		return fmt.Errorf("unknown setting; the settings are %s, %s and %s", keyMode, keyCardTimeout, keyRetention)
	case key != keyMode && scope == Project:
		return errors.New("only your own byleave.toml can set this, not a project's")
	case key == keyRetention:
		days, err := strconv.ParseUint(string(expression.Value().Data), 10, 16)
		if d.RetentionDays = int(days); err != nil {
			return errors.New("needs a whole number of days, or 0 to keep the log for ever")
		}
		return nil
	case expression.Value().Kind != unstable.String:
		return errors.New(`needs text in quotes, such as "manual" or "30m"`)
	}
	value := expression.Value()
	if key == keyMode {
		d.Mode, err = action.ParseMode(string(value.Data))
		return err
	}
	d.CardTimeout, err = time.ParseDuration(strings.ToLower(strings.ReplaceAll(string(value.Data), " ", "")))
	if err != nil || d.CardTimeout < shortestTimeout || d.CardTimeout > longestTimeout {
		return fmt.Errorf(`%q is not a time from "1s" to "23h"`, value.Data)
	}
	return nil
}

// syntaxError names the line, and the key if the line starts with one.
func syntaxError(path string, text []byte, err error) error {
	offset := len(text)
	var located *unstable.ParserError
	if errors.As(err, &located) && located.Highlight != nil {
		// The highlight is a slice of text, so their capacities differ by its offset.
		offset = min(max(cap(text)-cap(located.Highlight), 0), len(text))
	}
	start := bytes.LastIndexByte(text[:offset], '\n') + 1
	line := bytes.Count(text[:start], []byte("\n")) + 1
	if key, _, found := bytes.Cut(text[start:offset], []byte("=")); found {
		return fmt.Errorf(`%s, line %d: %s: the value is not valid TOML; text needs straight quotes, as in "manual" (%w)`, path, line, bytes.TrimSpace(key), err)
	}
	return fmt.Errorf(`%s, line %d: expected a line such as permission_mode = "manual" (%w)`, path, line, err)
}
