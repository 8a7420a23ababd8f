// Package contained tests the mode Contained through the real programs. Package contain tests each wall of the sandbox.
package contained
