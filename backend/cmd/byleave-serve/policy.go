package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"byleave/backend/org"
	"byleave/backend/present"
)

const policyUsage = `expected one of:
  byleave policy keygen [KEY_FILE]
  byleave policy check FILE [--public-key KEY | --machine]
  byleave policy sign FILE --key KEY_FILE [--out SIGNED_FILE]`

func policy(args []string) error {
	flags := flag.NewFlagSet("byleave policy", flag.ExitOnError)
	asJSON := flags.Bool("json", false, "print the report as JSON")
	keyFile := flags.String("key", "policy.key", "the file that holds the signing key")
	out := flags.String("out", "", "where to write the signed policy (default: FILE with the ending .jws)")
	publicKey := flags.String("public-key", "", "check a signed policy against this key")
	machine := flags.Bool("machine", false, "check a machine file")
	var words []string
	for _ = flags.Parse(args); flags.NArg() > 0; _ = flags.Parse(flags.Args()[1:]) {
		words = append(words, flags.Arg(0))
	}
	var r policyReport
	var err error
	switch {
	case len(words) == 1 && words[0] == "keygen":
		r, err = makeKey(*keyFile)
	case len(words) != 2:
		return errors.New(policyUsage)
	case words[0] == "keygen":
		r, err = makeKey(words[1])
	case words[0] == "check":
		r, err = checkPolicy(words[1], *publicKey, *machine)
	case words[0] == "sign":
		r, err = signPolicy(words[1], *keyFile, *out)
	default:
		return errors.New(policyUsage)
	}
	if err != nil {
		return err
	}
	if *asJSON {
		return json.NewEncoder(os.Stdout).Encode(r)
	}
	_, err = fmt.Println(present.Escape(r.text))
	return err
}

type policyReport struct {
	Organization string `json:"organization,omitempty"`
	Version      int64  `json:"version,omitempty"`
	PublicKey    string `json:"public_key,omitempty"`
	Invitation   string `json:"invitation,omitempty"`
	File         string `json:"file"`
	text         string
}

func makeKey(path string) (policyReport, error) {
	pem, err := org.NewKey()
	if err != nil {
		return policyReport{}, err
	}
	// Writing over a key would lock its organization out of its own devices.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return policyReport{}, err
	}
	_, writeErr := file.Write(pem)
	key, keyErr := org.ParseKey(pem)
	if err := errors.Join(writeErr, file.Close(), keyErr); err != nil {
		return policyReport{}, err
	}
	return policyReport{
		File: path, PublicKey: key.Public(),
		text: fmt.Sprintf("Wrote the signing key to %s. Keep it secret, and out of git.\npublic_key = %q", path, key.Public()),
	}, nil
}

func checkPolicy(path, publicKey string, machine bool) (policyReport, error) {
	data, err := org.ReadFile(path)
	if err != nil {
		return policyReport{}, err
	}
	var p *org.Policy
	switch {
	case machine:
		if _, err = org.ParseMachine(data); err == nil {
			return policyReport{File: path, text: "The machine file is good."}, nil
		}
	case publicKey != "":
		p, _, err = org.Verify(data, publicKey)
	default:
		p, err = org.Parse(data)
	}
	if err != nil {
		return policyReport{}, fmt.Errorf("%s: %w", path, err)
	}
	return policyReport{File: path, Organization: p.Organization, Version: p.Version, text: fmt.Sprintf("%s, version %d, is good: %s, %s, %s.",
		p.Organization, p.Version, present.Count(len(p.Rules()), "rule"), present.Count(len(p.Workspaces), "workspace"), present.Count(len(p.Connectors), "connector"))}, nil
}

func signPolicy(path, keyFile, out string) (policyReport, error) {
	if out == "" {
		out = strings.TrimSuffix(path, filepath.Ext(path)) + ".jws"
	}
	pem, err := org.ReadFile(keyFile)
	if err != nil {
		return policyReport{}, err
	}
	key, err := org.ParseKey(pem)
	if err != nil {
		return policyReport{}, fmt.Errorf("%s: %w", keyFile, err)
	}
	text, err := org.ReadFile(path)
	if err != nil {
		return policyReport{}, err
	}
	p, err := key.Publish(text, out)
	if err != nil {
		return policyReport{}, fmt.Errorf("%s: %w", path, err)
	}
	source := org.Source{Address: p.Address, PublicKey: key.Public()}
	if source.Address == "" {
		source.Address, err = filepath.Abs(out)
	}
	return policyReport{
		File: out, Organization: p.Organization, Version: p.Version, PublicKey: key.Public(), Invitation: source.Link(),
		text: fmt.Sprintf("Signed %s, version %d, as %s. People join with:\n%s", p.Organization, p.Version, out, source.Link()),
	}, err
}
