<?xml version="1.0"?>
<PhoronixTestSuite>
  <TestInformation>
    <Title>Euclidean Cluster</Title>
    <Description>Obstacle detection in LiDAR frames, from points on the host to boxes on the host. Every cluster and box is verified.</Description>
    <ResultScale>Frames Per Minute</ResultScale>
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
      <DisplayName>Input</DisplayName>
      <Identifier>input</Identifier>
      <ArgumentPrefix>--input=</ArgumentPrefix>
      <Menu>
        <Entry>
          <Name>streets</Name><Value>streets</Value>
          <Message>The built-in street scene</Message>
        </Entry>
      </Menu>
    </Option>
    <Option>
      <DisplayName>Scene Points</DisplayName>
      <Identifier>size</Identifier>
      <ArgumentPrefix>--size=</ArgumentPrefix>
      <Menu>
        <Entry><Name>10000</Name><Value>10000</Value></Entry>
        <Entry><Name>120000</Name><Value>120000</Value></Entry>
        <Entry><Name>1000000</Name><Value>1000000</Value></Entry>
      </Menu>
    </Option>
  </TestSettings>
</PhoronixTestSuite>
