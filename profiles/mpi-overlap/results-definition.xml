<?xml version="1.0"?>
<PhoronixTestSuite>
  <!-- No overlaps: the Phoronix Test Suite drops a sample of 0, which would inflate their means. -->
  <ResultsParser>
    <OutputTemplate>Result [Blocking] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Blocking</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Non-blocking] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Non-blocking</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Overhead] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Overhead</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Overhead with progress] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Overhead with progress</AppendToArgumentsDescription>
  </ResultsParser>
  <!-- The points of the sweep. -->
  <ResultsParser>
    <OutputTemplate>Result [Blocking 8 B] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Blocking 8 B</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Non-blocking 8 B] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Non-blocking 8 B</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Overhead 8 B] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Overhead 8 B</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Overhead with progress 8 B] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Overhead with progress 8 B</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Blocking 64 B] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Blocking 64 B</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Non-blocking 64 B] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Non-blocking 64 B</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Overhead 64 B] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Overhead 64 B</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Overhead with progress 64 B] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Overhead with progress 64 B</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Blocking 512 B] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Blocking 512 B</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Non-blocking 512 B] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Non-blocking 512 B</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Overhead 512 B] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Overhead 512 B</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Overhead with progress 512 B] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Overhead with progress 512 B</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Blocking 4 KiB] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Blocking 4 KiB</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Non-blocking 4 KiB] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Non-blocking 4 KiB</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Overhead 4 KiB] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Overhead 4 KiB</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Overhead with progress 4 KiB] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Overhead with progress 4 KiB</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Blocking 32 KiB] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Blocking 32 KiB</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Non-blocking 32 KiB] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Non-blocking 32 KiB</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Overhead 32 KiB] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Overhead 32 KiB</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Overhead with progress 32 KiB] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Overhead with progress 32 KiB</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Blocking 256 KiB] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Blocking 256 KiB</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Non-blocking 256 KiB] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Non-blocking 256 KiB</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Overhead 256 KiB] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Overhead 256 KiB</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Overhead with progress 256 KiB] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Overhead with progress 256 KiB</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Blocking 2 MiB] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Blocking 2 MiB</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Non-blocking 2 MiB] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Non-blocking 2 MiB</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Overhead 2 MiB] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Overhead 2 MiB</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Overhead with progress 2 MiB] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Overhead with progress 2 MiB</AppendToArgumentsDescription>
  </ResultsParser>
</PhoronixTestSuite>
