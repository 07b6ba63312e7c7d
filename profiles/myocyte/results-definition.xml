<?xml version="1.0"?>
<PhoronixTestSuite>
  <ResultsParser>
    <OutputTemplate>Result = #_RESULT_#</OutputTemplate>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Evaluations] = #_RESULT_#</OutputTemplate>
    <ResultScale>Million Evaluations/s</ResultScale>
    <AppendToArgumentsDescription>Evaluations</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Round Trips] = #_RESULT_#</OutputTemplate>
    <ResultScale>Evaluations/s</ResultScale>
    <AppendToArgumentsDescription>Round Trips</AppendToArgumentsDescription>
  </ResultsParser>
</PhoronixTestSuite>
