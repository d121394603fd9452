<?xml version="1.0" encoding="utf-8"?>
<ComputeSanitizerOutput>
  <record>
    <kind>Synccheck</kind>
    <who>
      <threadIdx>
        <x>0</x>
        <y>0</y>
        <z>0</z>
      </threadIdx>
      <blockIdx>
        <x>0</x>
        <y>0</y>
        <z>0</z>
      </blockIdx>
    </who>
    <what>
      <text>Barrier error</text>
      <type>Divergent thread(s) in warp</type>
    </what>
    <where>
      <func>block_sum</func>
      <path>/copy/barrier-divergence/inside-the-halving.bug.cu</path>
      <line>10</line>
      <pc>0x200</pc>
    </where>
  </record>
</ComputeSanitizerOutput>
