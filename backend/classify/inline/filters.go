package inline

import "strings"

// SedOnlyPrints reports whether a sed script is proved to run nothing and to
// open no file of its own.
func SedOnlyPrints(script string) bool {
	for i := 0; i < len(script); {
		c := script[i]
		i++
		switch {
		case isDigit(c) || strings.IndexByte(" \t\n;,$!~+{}=dDgGhHlnNpPqQxzFIM", c) >= 0:
		case c == '/':
			i = sedFieldEnd(script, i, '/', true)
		case c == '\\' && i < len(script):
			i = sedFieldEnd(script, i+1, script[i], true)
		case (c == 's' || c == 'y') && i < len(script):
			delimiter := script[i]
			if i = sedFieldEnd(script, i+1, delimiter, c == 's'); i >= 0 {
				i = sedFieldEnd(script, i, delimiter, false)
			}
			// The flags e and w are left for the next turn, which rejects them.
			for i >= 0 && i < len(script) && strings.IndexByte("gpiImM0123456789 \t", script[i]) >= 0 {
				i++
			}
		case c == 'a' || c == 'i' || c == 'c':
			for i < len(script) && script[i] != '\n' {
				if script[i] == '\\' {
					i++
				}
				i++
			}
		case c == '#':
			i += lenThrough(script[i:], "\n")
		case c == ':' || c == 'b' || c == 't' || c == 'T':
			for byteAt(script, i) == ' ' {
				i++
			}
			// Seds disagree on where a label with other characters ends.
			if i += nameLen(script[i:]); i < len(script) && strings.IndexByte(";\n }", script[i]) < 0 {
				return false
			}
		default:
			return false
		}
		if i < 0 {
			return false
		}
	}
	return true
}

// sedFieldEnd returns the index after the delimiter that ends a field, or -1.
func sedFieldEnd(script string, i int, delimiter byte, regexp bool) int {
	for ; i < len(script); i++ {
		switch c := script[i]; {
		case c == delimiter:
			return i + 1
		case c == '\\':
			i++
		case c == '[' && regexp:
			if i = bracketEnd(script, i); i < 0 {
				return -1
			}
		}
	}
	return -1
}

// bracketEnd returns the index of the ] that closes the bracket expression at i, or -1.
func bracketEnd(text string, i int) int {
	i++
	if byteAt(text, i) == '^' {
		i++
	}
	for first := i; i < len(text); i++ {
		if next := byteAt(text, i+1); text[i] == '[' && (next == ':' || next == '.' || next == '=') {
			i += 1 + lenThrough(text[i+2:], string(next)+"]")
		} else if text[i] == ']' && i > first {
			return i
		}
	}
	return -1
}

// AwkOnlyPrints reports whether an awk program is proved to run nothing and to
// open no file of its own.
func AwkOnlyPrints(program string) bool {
	// These are sought in strings too, so that a misread quote cannot hide them.
	for _, risk := range []string{"system", "getline", "@", "ARGV", "\\\n"} {
		if strings.Contains(program, risk) {
			return false
		}
	}
	printing, depth := false, 0
	var previous byte = '{'
	for i := 0; i < len(program); {
		c, n := program[i], 1
		switch {
		case c == '"':
			n = quotedLen(program[i:], `"`, true)
		case c == '#':
			n = lenThrough(program[i:], "\n")
			c = previous
		case c == '/' && strings.IndexByte("{}(,;!~&|=\n", previous) >= 0:
			end := sedFieldEnd(program, i+1, '/', true)
			if end < 0 {
				return false
			}
			n = end - i
		case c == '/' && strings.ContainsAny(program[i+1:i+lenThrough(program[i+1:], "/")+1], `"#;}()\[`) && strings.Contains(program[i+1:], "/"):
			// Division or a pattern? Only one reading sees what follows as code.
			return !strings.ContainsAny(program[i:], "|>")
		case c == '|' && byteAt(program, i+1) == '|':
			n = 2
		case c == '|', c == '>' && printing && depth <= 0:
			return false
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == ';' || c == '}':
			printing = false
		case isLetter(c):
			n = nameLen(program[i:])
			if strings.HasPrefix(program[i:], "print") {
				printing, depth = true, 0
			}
		}
		if c != ' ' && c != '\t' {
			previous = c
		}
		i += n
	}
	return true
}
