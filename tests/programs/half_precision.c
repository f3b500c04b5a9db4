/* A loop that jumps over an instruction of AVX512-FP16: vaddph %zmm2, %zmm1, %zmm0. */
int main(void)
{
	for (long i = 0; i < 100000000; i++)
		__asm__ volatile("jmp 1f; .byte 0x62, 0xf5, 0x74, 0x48, 0x58, 0xc2; 1:");
	return 0;
}
