<a xmlns:x="http://www.w3.org/1999/xlink" x:href="../x"/>
