<?xml version="1.0"?>
<PhoronixTestSuite>
  <TestInformation>
    <Title>MPI Overlap</Title>
    <Description>How much of a non-blocking MPI collective hides behind computation on the CPU or the GPU, with and without progress calls. All received data is verified.</Description>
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
    <ExternalDependencies>build-utilities, openmpi-development</ExternalDependencies>
    <EnvironmentSize>2</EnvironmentSize>
    <InternalTags>CUDA, MPI</InternalTags>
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
      <DisplayName>Operation</DisplayName>
      <Identifier>operation</Identifier>
      <ArgumentPrefix>--operation=</ArgumentPrefix>
      <Menu>
        <Entry><Name>ibcast</Name><Value>ibcast</Value></Entry>
        <Entry><Name>iallreduce</Name><Value>iallreduce</Value></Entry>
        <Entry><Name>ialltoall</Name><Value>ialltoall</Value></Entry>
        <Entry><Name>iallgather</Name><Value>iallgather</Value></Entry>
        <Entry><Name>ibarrier</Name><Value>ibarrier</Value></Entry>
        <Entry>
          <Name>test-background</Name><Value>test-background</Value>
          <Message>Runs in a thread, so it overlaps fully</Message>
        </Entry>
        <Entry>
          <Name>test-foreground</Name><Value>test-foreground</Value>
          <Message>Runs inside its first call, so it cannot overlap</Message>
        </Entry>
      </Menu>
    </Option>
    <Option>
      <DisplayName>Message</DisplayName>
      <Identifier>size</Identifier>
      <ArgumentPrefix>--size=</ArgumentPrefix>
      <Menu>
        <Entry><Name>2 MiB</Name><Value>2MiB</Value></Entry>
        <Entry><Name>32 KiB</Name><Value>32KiB</Value></Entry>
        <Entry><Name>8 B</Name><Value>8</Value></Entry>
        <Entry><Name>Sweep</Name><Value>2MiB --sweep</Value></Entry>
      </Menu>
    </Option>
    <Option>
      <DisplayName>Ranks</DisplayName>
      <Identifier>ranks</Identifier>
      <ArgumentPrefix>--ranks=</ArgumentPrefix>
      <Menu>
        <Entry><Name>2</Name><Value>2</Value></Entry>
        <Entry><Name>4</Name><Value>4</Value></Entry>
        <Entry><Name>8</Name><Value>8</Value></Entry>
        <Entry><Name>16</Name><Value>16</Value></Entry>
      </Menu>
    </Option>
  </TestSettings>
</PhoronixTestSuite>
