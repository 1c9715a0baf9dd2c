//go:build !amd64 || purego

package linalg

func widestPath() int { return portable }
