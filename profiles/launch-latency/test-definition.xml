<?xml version="1.0"?>
<PhoronixTestSuite>
  <TestInformation>
    <Title>Launch Latency</Title>
    <Description>The fixed costs of using a GPU: a context, launches, 4-byte copies and allocations, as medians and 99th percentiles. The effect of every call is verified.</Description>
    <ResultScale>Microseconds</ResultScale>
    <Proportion>LIB</Proportion>
    <TimesToRun>5</TimesToRun>
  </TestInformation>
  <TestProfile>
    <Version>1.0.0</Version>
    <SupportedPlatforms>Linux</SupportedPlatforms>
    <SoftwareType>Benchmark</SoftwareType>
    <TestType>System</TestType>
    <License>Free</License>
    <Status>Verified</Status>
    <ExternalDependencies>build-utilities</ExternalDependencies>
    <EnvironmentSize>2</EnvironmentSize>
    <InternalTags>CUDA</InternalTags>
    <Maintainer>The runner project</Maintainer>
  </TestProfile>
  <TestSettings>
    <Option>
      <DisplayName>Backend</DisplayName>
      <Identifier>backend</Identifier>
      <ArgumentPrefix>--backend=</ArgumentPrefix>
      <Menu>
        <Entry><Name>CUDA</Name><Value>cuda</Value></Entry>
      </Menu>
    </Option>
  </TestSettings>
</PhoronixTestSuite>
