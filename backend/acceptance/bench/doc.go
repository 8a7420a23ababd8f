// Package bench times the real programs against their floors; make bench runs it.
// The contenders take turns in a shuffled order, so that a busy machine slows them alike.
package bench
