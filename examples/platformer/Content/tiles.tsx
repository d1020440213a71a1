<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" name="tiles" tilewidth="16" tileheight="16" tilecount="80" columns="16">
 <image source="tiles.png" width="256" height="80"/>
 <tile id="0" type="ground"/>
 <tile id="1" type="ground"/>
 <tile id="2" type="ground"/>
 <tile id="3" type="ground"/>
 <tile id="4" type="ground"/>
 <tile id="5" type="ground"/>
 <tile id="6" type="ground"/>
 <tile id="7" type="ground"/>
 <tile id="8" type="ground"/>
 <tile id="9" type="ground"/>
 <tile id="10" type="ground"/>
 <tile id="11" type="ground"/>
 <tile id="12" type="ground"/>
 <tile id="13" type="ground"/>
 <tile id="14" type="ground"/>
 <tile id="15" type="ground"/>
 <tile id="16" type="ground"/>
 <tile id="17" type="ground"/>
 <tile id="18" type="ground"/>
 <tile id="19" type="ground"/>
 <tile id="20" type="ground"/>
 <tile id="21" type="ground"/>
 <tile id="22" type="ground"/>
 <tile id="23" type="ground"/>
 <tile id="24" type="ground"/>
 <tile id="25" type="ground"/>
 <tile id="26" type="ground"/>
 <tile id="27" type="ground"/>
 <tile id="28" type="ground"/>
 <tile id="29" type="ground"/>
 <tile id="30" type="ground"/>
 <tile id="31" type="ground"/>
 <tile id="32" type="water">
  <animation>
   <frame tileid="32" duration="160"/>
   <frame tileid="33" duration="160"/>
   <frame tileid="34" duration="160"/>
   <frame tileid="35" duration="160"/>
   <frame tileid="36" duration="160"/>
   <frame tileid="37" duration="160"/>
   <frame tileid="38" duration="160"/>
   <frame tileid="39" duration="160"/>
  </animation>
 </tile>
 <tile id="40" type="water"/>
 <tile id="41" type="water"/>
 <tile id="42" type="plank"/>
 <tile id="43" type="spikes"/>
 <tile id="44" type="spring"/>
 <tile id="49">
  <animation>
   <frame tileid="49" duration="700"/>
   <frame tileid="50" duration="450"/>
  </animation>
 </tile>
 <tile id="51">
  <animation>
   <frame tileid="51" duration="830"/>
   <frame tileid="52" duration="520"/>
  </animation>
 </tile>
 <tile id="53">
  <animation>
   <frame tileid="53" duration="960"/>
   <frame tileid="54" duration="590"/>
  </animation>
 </tile>
 <tile id="55">
  <animation>
   <frame tileid="55" duration="1090"/>
   <frame tileid="56" duration="660"/>
  </animation>
 </tile>
 <tile id="57">
  <animation>
   <frame tileid="57" duration="120"/>
   <frame tileid="58" duration="120"/>
   <frame tileid="59" duration="120"/>
   <frame tileid="60" duration="120"/>
  </animation>
 </tile>
 <tile id="65" type="ground"/>
</tileset>
