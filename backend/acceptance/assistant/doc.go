// Package assistant tests chats and routines against a real gate and real MCP servers. Only the model is scripted.
package assistant
