<?xml version="1.0"?>
<PhoronixTestSuite>
  <ResultsParser>
    <OutputTemplate>Result = #_RESULT_#</OutputTemplate>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Evaluations] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Evaluations</AppendToArgumentsDescription>
    <ResultScale>Million Evaluations/s</ResultScale>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [Round Trips] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>Round Trips</AppendToArgumentsDescription>
    <ResultScale>Evaluations/s</ResultScale>
  </ResultsParser>
</PhoronixTestSuite>
