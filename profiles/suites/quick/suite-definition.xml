<?xml version="1.0"?>
<PhoronixTestSuite>
  <SuiteInformation>
    <Title>Quick</Title>
    <Version>1.0.0</Version>
    <TestType>System</TestType>
    <Description>One case each for arithmetic, device memory and the host link.</Description>
    <Maintainer>The runner project</Maintainer>
  </SuiteInformation>
  <Execute>
    <Test>runner/nbody-1.0.0</Test>
    <Mode>BATCH</Mode>
    <OptionSelect>variant = tuned</OptionSelect>
  </Execute>
  <Execute>
    <Test>runner/bandwidth-1.0.0</Test>
    <Mode>BATCH</Mode>
    <OptionSelect>variant = host-to-device</OptionSelect>
  </Execute>
  <Execute>
    <Test>runner/transpose-1.0.0</Test>
    <Mode>BATCH</Mode>
    <OptionSelect>variant = tuned</OptionSelect>
  </Execute>
</PhoronixTestSuite>
