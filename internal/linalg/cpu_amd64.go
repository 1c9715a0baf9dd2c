//go:build !purego

package linalg

import "golang.org/x/sys/cpu"

func widestPath() int {
	switch x86 := &cpu.X86; {
	case !x86.HasAVX2 || !x86.HasFMA:
		return portable
	case x86.HasAVX512F && x86.HasAVX512DQ && x86.HasAVX512VL && x86.HasBMI2:
		return avx512
	default:
		return avx2
	}
}
