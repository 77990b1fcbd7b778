200
Content-Type: text/javascript; charset=utf-8
Content-Encoding: identity
Content-Disposition: attachment; filename*=UTF-8''main%2Ejs
