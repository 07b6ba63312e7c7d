<?xml version="1.0"?>
<PhoronixTestSuite>
  <ResultsParser>
    <OutputTemplate>Result = #_RESULT_#</OutputTemplate>
  </ResultsParser>
  <!-- The points of the sweep. -->
  <ResultsParser>
    <OutputTemplate>Result [224 x 224] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>224 x 224</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [256 x 256] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>256 x 256</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [288 x 288] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>288 x 288</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [480 x 480] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>480 x 480</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [512 x 512] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>512 x 512</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [544 x 544] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>544 x 544</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [992 x 992] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>992 x 992</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [1024 x 1024] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>1024 x 1024</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [1056 x 1056] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>1056 x 1056</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [2016 x 2016] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>2016 x 2016</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [2048 x 2048] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>2048 x 2048</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [2080 x 2080] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>2080 x 2080</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [4064 x 4064] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>4064 x 4064</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [4096 x 4096] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>4096 x 4096</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [4128 x 4128] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>4128 x 4128</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [8160 x 8160] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>8160 x 8160</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [8192 x 8192] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>8192 x 8192</AppendToArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>Result [8224 x 8224] = #_RESULT_#</OutputTemplate>
    <AppendToArgumentsDescription>8224 x 8224</AppendToArgumentsDescription>
  </ResultsParser>
</PhoronixTestSuite>
