package actors

import "runtime"

// growStack gives a new goroutine the stack that a step or an effect will need.
// Go grows a stack by copying every frame, which is cheap only while there are few.
//
//go:noinline
func growStack() {
	var frame [10 << 10]byte
	runtime.KeepAlive(&frame)
}
