/* Input: a file of DAPHNE's frames. Whatever the reader accepts, the pipeline must get right. */
#include "kernels/euclidean-cluster/frames.h"
#include "kernels/euclidean-cluster/verify.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char error[200] = "";
    Recording recording;
    size_t taken;

    if (!recording_parse(data, size, &recording, error, sizeof error)) {
        g_assert_true(*error && !recording.frames && !recording.points);
        return 0;
    }
    void *context = cpu_detector.open(size / sizeof(Point), &taken);
    for (uint32_t i = 0; i < recording.count; i++) {
        const Detection found = cpu_detector.detect(context, recording.frames[i]);
        g_assert_true(verify_detection(recording.frames[i], &found).passed);
    }
    cpu_detector.close(context);
    recording_free(&recording);
    return 0;
}
