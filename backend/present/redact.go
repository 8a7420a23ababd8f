package present

import "byleave/backend/present/secret"

// Redacted replaces each secret.
const Redacted = secret.Mark

// lookahead is how far past a cut is read, as a secret is often known by what follows it.
const lookahead = 256

// Redact replaces whatever may be a secret, in text that is stored or shown in passing. A JSON
// object stays valid. It errs towards hiding, so nothing is refused by it: see [HoldsSecret].
func Redact(text string) string { return secret.Hide(text) }

// RedactStart redacts about the first limit bytes of text and drops the rest.
func RedactStart(text string, limit int) string {
	if len(text) <= limit+lookahead {
		return Clip(Redact(text), limit)
	}
	keep := len(Clip(text[:limit+1], limit)) - len("…")
	start := secret.HideStart(text[:limit+lookahead], keep)
	if len(start) > limit {
		return Clip(start, limit)
	}
	return start + "…"
}

// RedactCall redacts a call's arguments and its result, in which more is recognized than by [Redact] alone.
func RedactCall(tool, arguments, result string) (safeArguments, safeResult string) {
	return secret.HideCall(tool, arguments, result)
}

// HoldsSecret reports whether text that would be stored as written holds an evident secret.
func HoldsSecret(text string) bool { return secret.HideEvident(text) != text }
