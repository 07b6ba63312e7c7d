<?xml version="1.0"?>
<PhoronixTestSuite>
  <TestInformation>
    <Title>Smoke Particles</Title>
    <Description>Particles carried through a 3D noise field and sorted by depth, with no drawing. Sampled motion is verified in double precision, and the whole order.</Description>
    <ResultScale>Steps/s</ResultScale>
    <Proportion>HIB</Proportion>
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
    <InternalTags>CUDA, OpenMP</InternalTags>
    <Maintainer>The runner project</Maintainer>
  </TestProfile>
  <TestSettings>
    <Option>
      <DisplayName>Backend</DisplayName>
      <Identifier>backend</Identifier>
      <ArgumentPrefix>--backend=</ArgumentPrefix>
      <Menu>
        <Entry><Name>CUDA</Name><Value>cuda</Value></Entry>
        <Entry><Name>CPU</Name><Value>cpu</Value></Entry>
      </Menu>
    </Option>
    <Option>
      <DisplayName>Variant</DisplayName>
      <Identifier>variant</Identifier>
      <ArgumentPrefix>--variant=</ArgumentPrefix>
      <Menu>
        <Entry>
          <Name>plain</Name><Value>plain</Value>
          <Message>A pass for each job, and a sort of float depths</Message>
        </Entry>
        <Entry>
          <Name>tuned</Name><Value>tuned</Value>
          <Message>Fused passes, 24-bit depths and overlapped sorts</Message>
        </Entry>
      </Menu>
    </Option>
    <Option>
      <DisplayName>Particles</DisplayName>
      <Identifier>size</Identifier>
      <ArgumentPrefix>--size=</ArgumentPrefix>
      <Menu>
        <Entry><Name>1048576</Name><Value>1048576</Value></Entry>
        <Entry><Name>8388608</Name><Value>8388608</Value></Entry>
        <Entry><Name>262144</Name><Value>262144</Value></Entry>
      </Menu>
    </Option>
  </TestSettings>
</PhoronixTestSuite>
