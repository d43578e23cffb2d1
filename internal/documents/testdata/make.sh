#!/bin/sh
# Saves the documents in source/ with LibreOffice. See README.md.
set -eu
cd "$(dirname "$0")"
temp=$(mktemp -d)
trap 'rm -r "$temp"' EXIT

save() { # source, filter, result
	soffice --headless "-env:UserInstallation=file://$temp/profile" --convert-to "$2" --outdir "$temp" "source/$1"
	mv "$temp/${1%.*}.${3##*.}" "$3"
}
on='{"type":"boolean","value":"true"}'
secret='{"type":"string","value":"secret"}'

save contract.fodt docx contract.docx
save contract.fodt doc contract.doc
save contract.fodt pdf contract.pdf
save contract.fodt "pdf:writer_pdf_Export:{\"EncryptFile\":$on,\"DocumentOpenPassword\":$secret}" locked.pdf
save contract.fodt "pdf:writer_pdf_Export:{\"RestrictPermissions\":$on,\"PermissionPassword\":$secret}" restricted.pdf
save scanned.fodt pdf scanned.pdf
save sales.fods xlsx sales.xlsx
save talk.fodp pptx talk.pptx

# The command line cannot give an Office file a password; the API can.
soffice --headless "-env:UserInstallation=file://$temp/profile" "--accept=pipe,name=kalo$$;urp;" &
/usr/bin/python3 - "kalo$$" "$PWD" <<'PYTHON'
import sys, time, uno
from com.sun.star.beans import NamedValue, PropertyValue
local = uno.getComponentContext()
resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
for _ in range(60):
    try:
        office = resolver.resolve(f"uno:pipe,name={sys.argv[1]};urp;StarOffice.ServiceManager")
        break
    except Exception:
        time.sleep(1)
desktop = office.createInstance("com.sun.star.frame.Desktop")
document = desktop.loadComponentFromURL(f"file://{sys.argv[2]}/source/contract.fodt", "_blank", 0, ())
key = uno.Any("[]com.sun.star.beans.NamedValue", (NamedValue("CryptoType", "Standard"), NamedValue("OOXPassword", "secret")))
document.storeToURL(f"file://{sys.argv[2]}/locked.docx", (
    PropertyValue(Name="FilterName", Value="MS Word 2007 XML"), PropertyValue(Name="EncryptionData", Value=key)))
document.close(True)
desktop.terminate()
PYTHON
wait
