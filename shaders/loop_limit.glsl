// Precedes a user's shader that has loops. llvmpipe allows 65,535 iterations in total; after that, every loop exits
// after one iteration, which a loop of two detects.
uniform int rf_two;

bool rf_exceeded_loop_limit() {
    int two = rf_two, iteration_count = 0;
    for (int i = 0; i < two; i++)
        iteration_count++;
    return iteration_count != two;
}

// A fragment that exceeded the limit must survive to report it.
#define discard do { if (!rf_exceeded_loop_limit()) discard; } while (false)
