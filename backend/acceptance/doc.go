// Package acceptance tests the product from outside: the real programs, real
// SQLite and real MCP servers, in a scratch home.
package acceptance
