// Package agents tests the hooks, set-up and the doctor from outside. The tests
// with the build tag "agents" also drive the four real clients, offline and
// with a scripted model; scripts/test-agents installs the clients and runs them.
package agents
