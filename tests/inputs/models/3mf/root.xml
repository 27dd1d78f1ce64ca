<?xml version="1.0" encoding="UTF-8"?>
<!-- An object of another part, raised by 100 mm along Z. -->
<model unit="millimeter" requiredextensions="p" xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02"
       xmlns:p="http://schemas.microsoft.com/3dmanufacturing/production/2015/06">
  <resources>
    <object id="1" name="assembly">
      <components><component p:path="/3D/part.model" objectid="9"/></components>
    </object>
  </resources>
  <build><item objectid="1" transform="1 0 0 0 1 0 0 0 1 0 0 100"/></build>
</model>
