<?xml version="1.0" encoding="UTF-8"?>
<!-- A triangle of a composite material, and a green one under a decal. -->
<model xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02"
       xmlns:m="http://schemas.microsoft.com/3dmanufacturing/material/2015/02">
  <resources>
    <basematerials id="1"><base name="a" displaycolor="#FF0000"/><base name="b" displaycolor="#0000FFFF"/></basematerials>
    <m:compositematerials id="2" matid="1" matindices="0 1"><m:composite values="0.1 0.3"/></m:compositematerials>
    <m:colorgroup id="3"><m:color color="#00FF00"/></m:colorgroup>
    <m:texture2d id="4" path="/3D/decal.png" tilestyleu="mirror"/>
    <m:texture2dgroup id="5" texid="4"><m:tex2coord u="0.25" v="0.5"/></m:texture2dgroup>
    <m:multiproperties id="6" pids="3 5"><m:multi pindices="0 0"/></m:multiproperties>
    <object id="9" pid="2" pindex="0">
      <mesh>
        <vertices>
          <vertex x="0" y="0" z="0"/><vertex x="10" y="0" z="0"/><vertex x="0" y="10" z="0"/><vertex x="0" y="0" z="10"/>
        </vertices>
        <triangles><triangle v1="1" v2="0" v3="2"/><triangle v1="0" v2="1" v3="3" pid="6" p1="0"/></triangles>
      </mesh>
    </object>
  </resources>
  <build/>
</model>
