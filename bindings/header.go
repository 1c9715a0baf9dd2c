// Package bindings holds bayesreg.h, the statement of the C interface.
package bindings

import _ "embed"

// Header is the text of bayesreg.h. Go's build cache does not watch a header outside a
// package's directory, so capi imports this package to be rebuilt when the header changes.
//
//go:embed bayesreg.h
var Header string
