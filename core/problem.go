package core

import "fmt"

// Problem is a fault in a workload as written.
type Problem struct {
	Field Field
	// Index is the position of the block, where Field lies in a repeated one.
	Index int
	// Message says what is wrong, and the way out.
	Message string
}

// Problems collects the faults that a check finds.
type Problems []Problem

// Add records a fault in a field outside the repeated blocks.
func (p *Problems) Add(field Field, format string, args ...any) { p.AddAt(field, 0, format, args...) }

// AddAt records a fault in the block at index.
func (p *Problems) AddAt(field Field, index int, format string, args ...any) {
	*p = append(*p, Problem{field, index, fmt.Sprintf(format, args...)})
}

// Strings returns each problem with its field.
func (p Problems) Strings() (lines []string) {
	for _, problem := range p {
		lines = append(lines, string(problem.Field)+": "+problem.Message)
	}
	return lines
}
