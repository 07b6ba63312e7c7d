<?xml version="1.0"?>
<PhoronixTestSuite>
  <ResultsParser>
    <OutputTemplate>Result [Context] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Context</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Queued launch] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Queued launch</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Queued launch p99] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Queued launch p99</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Synchronised launch] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Synchronised launch</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Synchronised launch p99] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Synchronised launch p99</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Graph launch] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Graph launch</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Graph launch p99] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Graph launch p99</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Copy to device] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Copy to device</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Copy to device p99] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Copy to device p99</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Copy to host] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Copy to host</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Copy to host p99] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Copy to host p99</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Allocate] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Allocate</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Allocate p99] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Allocate p99</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Free] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Free</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Free p99] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Free p99</AppendToArgumentsDescription>
  </ResultsParser>
</PhoronixTestSuite>
