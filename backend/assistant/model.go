package assistant

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"byleave/backend/action"
	"byleave/backend/present"
	"byleave/backend/store"
)

// The wire formats.
const (
	Anthropic = "anthropic"
	OpenAI    = "openai"
)

// Endpoint is where a model is reached.
type Endpoint struct {
	Provider string `json:"provider"`
	Address  string `json:"address"`
	Key      string `json:"key"`
}

// Provider speaks one wire format. An endpoint's refusal is an *EndpointError.
type Provider interface {
	Models(ctx context.Context) ([]store.Model, error)
	// Stream calls heard for each event, with any text that it adds. A reply that did not end is an error.
	Stream(ctx context.Context, request *Request, heard func(text string)) (Reply, error)
}

// Dial returns the provider for an endpoint. It is passed in so that only the window links the SDKs.
type Dial func(Endpoint) Provider

// Request asks a model for its next reply.
type Request struct {
	Model  store.Model
	System string
	Turns  []Turn
	Tools  []action.Tool
}

// Turn is the user's message, or the model's with its calls and their results.
type Turn struct {
	FromUser bool
	Text     string
	Calls    []store.Message
	// Thinking holds blocks that the provider wants back unchanged while it uses tools.
	Thinking []json.RawMessage
}

// Reply is a model's whole answer. Of each call, only Tool and Arguments are set.
type Reply struct {
	Turn
	// Cut is set if the model was stopped before it had finished.
	Cut bool
}

// CallID names a call on the wire. Models' own ids can be missing or repeated, and some endpoints want nine letters and digits.
func CallID(call *store.Message) string { return fmt.Sprintf("c%08d", call.Seq) }

// ErrBrokenStream is a reply that stopped without saying that it had ended.
var ErrBrokenStream = errors.New("the stream ended early")

// EndpointError is an endpoint's refusal.
type EndpointError struct {
	Status  int
	Message string
}

func (e *EndpointError) Error() string {
	cause := fmt.Sprintf("the model's endpoint answered %d %s", e.Status, http.StatusText(e.Status))
	switch e.Status {
	case http.StatusUnauthorized, http.StatusForbidden:
		cause = "the model's endpoint did not accept the key"
	case http.StatusTooManyRequests:
		cause = "the model's rate limit or quota was reached; wait a little and try again"
	case http.StatusNotFound:
		cause = "the endpoint has no such address or model"
	}
	if e.Message == "" {
		return cause
	}
	return cause + ". It said: " + e.Message
}

// Endpoints have no common code for this, only their own words.
var pastContext = regexp.MustCompile(`(?i)context.(length|size|window|limit)|prompt is too long|too many tokens|maximum context`)

func tooLong(err error) bool {
	refusal, ok := errors.AsType[*EndpointError](err)
	return ok && (refusal.Status == http.StatusRequestEntityTooLarge || refusal.Status != http.StatusTooManyRequests && pastContext.MatchString(refusal.Message))
}

const (
	// longestSilence allows for a local model that must first be loaded.
	longestSilence = 5 * time.Minute
	longestReply   = 1 << 20
)

// connection is a model that is ready to be asked.
type connection struct {
	provider Provider
	model    store.Model
	key      string
}

// stream gets one reply. The model only talks, so asking again repeats nothing.
func (c *connection) stream(ctx context.Context, request *Request, onText func(string)) (Reply, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	silence := time.AfterFunc(longestSilence, func() { stop(errors.New("the model sent nothing for five minutes")) })
	defer silence.Stop()
	var text strings.Builder
	request.Model = c.model
	reply, err := c.provider.Stream(ctx, request, func(more string) {
		silence.Reset(longestSilence)
		if text.WriteString(more); text.Len() > longestReply {
			stop(errors.New("the model's reply grew past 1 MB"))
		} else if more != "" {
			onText(text.String())
		}
	})
	reply.Text = text.String()
	if ctx.Err() != nil {
		return reply, context.Cause(ctx)
	}
	return reply, explain(err, c.key)
}

// explain words a provider's error for the person. Endpoints sometimes quote the key back.
func explain(err error, key string) error {
	if err == nil {
		return nil
	}
	safe := func(text string) string {
		if key != "" {
			text = strings.ReplaceAll(text, key, present.Redacted)
		}
		return present.Brief(text, 500)
	}
	if refusal, ok := errors.AsType[*EndpointError](err); ok {
		return &EndpointError{refusal.Status, safe(refusal.Message)}
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return errors.New("the model's endpoint could not be reached: " + safe(failure.Err.Error()))
	}
	return errors.New("the model's reply broke off: " + safe(err.Error()))
}
