#include "symbol/jit/runtime.h"

#include <fnmatch.h>

#include "base/macros.h"
#include "base/text.h"

static const struct runtime runtimes[] = {
	{ "JavaScript",
	  "run node with --perf-basic-prof --interpreted-frames-native-stack",
	  { "node", "nodejs", "libnode.so*" },
	  .environment = "NODE_OPTIONS=--perf-basic-prof" },
	{ "Java",
	  "run java (17 or later) with -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit "
	  "-XX:+PreserveFramePointer; or, while it runs: jcmd PID Compiler.perfmap",
	  { "libjvm.so" },
	  .environment = "JAVA_TOOL_OPTIONS='-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit "
			 "-XX:+PreserveFramePointer'" },
	{ ".NET",
	  "run it with DOTNET_PerfMapEnabled=1",
	  { "libcoreclr.so" },
	  .environment = "DOTNET_PerfMapEnabled=1" },
	{ "Python",
	  "run python (3.12 or later) with -X perf, and record call stacks with -g",
	  { "python[23]", "python[23].[0-9]*", "libpython[23].*.so*" },
	  RUNTIME_INTERPRETS },
};

const struct runtime *runtime_of(const char *path)
{
	for (const struct runtime *runtime = runtimes; runtime < runtimes + ARRAY_SIZE(runtimes);
	     runtime++)
		for (size_t i = 0; i < ARRAY_SIZE(runtime->files) && runtime->files[i]; i++)
			if (fnmatch(runtime->files[i], text_basename(path), 0) == 0)
				return runtime;
	return NULL;
}
