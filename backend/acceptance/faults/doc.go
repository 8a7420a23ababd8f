// Package faults tests the gate while the machine under it fails.
package faults
