/* Prints that the host's printf and LK_PRINTF must agree on, with n = -5. */
#define EACH_PRINT(PRINT, n)                                                                       \
    PRINT("plain, 100%%\n");                                                                       \
    PRINT("%d %u %#x %05d|%-4d|%+i %c\n", (int)(n), (unsigned)(n), (int)(n), (int)(n), 7, 7, 'k'); \
    PRINT("%lld %llx %hd\n", (long long)(n) * (1LL << 40), (unsigned long long)(n), (short)(n));   \
    PRINT("%f %.3e %g %8.2f\n", (float)(n) / 4, (double)(n) / 3, 1e300, 0.1F);                     \
    PRINT("%s=%*d, %.2s|%5s\n", (n) < 0 ? "below" : "above", 6, (int)(n), "cut", "pad");           \
    PRINT("%d %d %d %d %d %d %d %d %d %d %d %s\n", 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, "twelve")
