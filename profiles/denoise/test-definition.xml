<?xml version="1.0"?>
<PhoronixTestSuite>
  <TestInformation>
    <Title>Denoise</Title>
    <Description>Spatial and temporal non-local-means filtering of synthetic noisy video, from host memory to host memory. Verified on sampled tiles in double precision, and by the gain in PSNR.</Description>
    <ResultScale>Frames/s</ResultScale>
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
          <Message>Every patch compared in full</Message>
        </Entry>
        <Entry>
          <Name>tuned</Name><Value>tuned</Value>
          <Message>Neighbouring patches share their sums</Message>
        </Entry>
      </Menu>
    </Option>
    <Option>
      <DisplayName>Resolution</DisplayName>
      <Identifier>size</Identifier>
      <ArgumentPrefix>--size=</ArgumentPrefix>
      <Menu>
        <Entry><Name>1080p</Name><Value>1080p</Value></Entry>
        <Entry><Name>4K</Name><Value>4k</Value></Entry>
        <Entry><Name>720p</Name><Value>720p</Value></Entry>
        <Entry><Name>360p</Name><Value>360p</Value></Entry>
      </Menu>
    </Option>
  </TestSettings>
</PhoronixTestSuite>
