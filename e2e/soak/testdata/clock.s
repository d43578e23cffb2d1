#include "textflag.h"

// shiftedClockGettime is called as C's clock_gettime is: DI is the clock, and SI points to its seconds.
TEXT shiftedClockGettime<>(SB), NOSPLIT|NOFRAME, $0
	PUSHQ DI
	PUSHQ SI
	PUSHQ SI // keeps the stack aligned
	MOVQ  ·realClockGettime(SB), AX
	CALL  AX
	POPQ  SI
	POPQ  SI
	POPQ  DI
	MOVQ  ·clockShifts(SB), CX
	MOVQ  (CX)(DI*8), CX
	ADDQ  CX, (SI)
	RET

TEXT ·shiftedClockGettimeAddress(SB), NOSPLIT, $0-8
	LEAQ shiftedClockGettime<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET
