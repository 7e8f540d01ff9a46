// Streams and events.

#include "simulated/cuda/driver.hpp"

using namespace weft::simulated;
using namespace weft::simulated::cuda;

CUresult cuStreamCreate(CUstream* phStream, unsigned Flags) {
  return enter([&] {
    CUstream& result = output(phStream);
    result = driver().create_stream(Flags);
  });
}

CUresult cuStreamDestroy(CUstream hStream) {
  return enter([&] { driver().destroy_stream(hStream); });
}

CUresult cuStreamGetCtx(CUstream hStream, CUcontext* pctx) {
  return enter([&] { output(pctx) = handle_of(driver().owner_of(hStream)); });
}

CUresult cuStreamSynchronize(CUstream hStream) {
  return enter([&] { driver().synchronize_stream(hStream); });
}

// A capture is only noted. Its work runs, and there is no graph.
CUresult cuStreamBeginCapture(CUstream hStream, CUstreamCaptureMode /*mode*/) {
  return enter([&] { object_of(driver().streams, hStream).is_capturing = true; });
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph* /*phGraph*/) {
  return enter([&] { object_of(driver().streams, hStream).is_capturing = false; });
}

CUresult cuStreamIsCapturing(CUstream hStream, CUstreamCaptureStatus* captureStatus) {
  return enter([&] {
    output(captureStatus) = driver().is_capturing(hStream) ? CU_STREAM_CAPTURE_STATUS_ACTIVE
                                                           : CU_STREAM_CAPTURE_STATUS_NONE;
  });
}

CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned Flags) {
  return enter([&] { driver().wait_event(hStream, hEvent, Flags); });
}

CUresult cuEventCreate(CUevent* phEvent, unsigned Flags) {
  return enter([&] {
    CUevent& result = output(phEvent);
    result = driver().create_event(Flags);
  });
}

CUresult cuEventDestroy(CUevent hEvent) {
  return enter([&] { driver().destroy_event(hEvent); });
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream) {
  return enter([&] { driver().record_event(hEvent, hStream); });
}

CUresult cuEventQuery(CUevent hEvent) {
  return enter([&] { driver().query_event(hEvent); });
}

CUresult cuEventSynchronize(CUevent hEvent) {
  return enter([&] { driver().synchronize_event(hEvent); });
}

CUresult cuEventElapsedTime(float* pMilliseconds, CUevent hStart, CUevent hEnd) {
  return enter([&] { output(pMilliseconds) = driver().elapsed_milliseconds(hStart, hEnd); });
}
