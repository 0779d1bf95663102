<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-gaitstudio-project">
    <comment>Gait Studio project</comment>
    <sub-class-of type="application/zip"/>
    <icon name="gaitstudio"/>
    <glob pattern="*.gait"/>
  </mime-type>
</mime-info>
