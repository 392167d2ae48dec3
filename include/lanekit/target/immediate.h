/* Turns a value that is constant only after inlining into an instruction's immediate operand. */
#ifndef LANEKIT_TARGET_IMMEDIATE_H
#define LANEKIT_TARGET_IMMEDIATE_H

/* Runs INSTRUCTION(n), with the value clamped to 0..63 as a constant expression. */
#define LKI_WITH_IMMEDIATE(value, INSTRUCTION)               \
    switch ((value) < 0 ? 0 : (value) > 63 ? 63 : (value)) { \
        LKI_16_CASES(INSTRUCTION, 0)                         \
        LKI_16_CASES(INSTRUCTION, 16)                        \
        LKI_16_CASES(INSTRUCTION, 32)                        \
        LKI_16_CASES(INSTRUCTION, 48)                        \
    default: break;                                          \
    }
#define LKI_16_CASES(X, n) \
    LKI_4_CASES(X, n) LKI_4_CASES(X, (n) + 4) LKI_4_CASES(X, (n) + 8) LKI_4_CASES(X, (n) + 12)
#define LKI_4_CASES(X, n) \
    LKI_CASE(X, n) LKI_CASE(X, (n) + 1) LKI_CASE(X, (n) + 2) LKI_CASE(X, (n) + 3)
#define LKI_CASE(X, n) \
    case n: X(n); break;

#endif
