; Installs for one user, without administrator rights. make package-windows sets VERSION, FILES and OUTPUT.
Unicode true
!include MUI2.nsh
Name Byleave
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\Byleave"
RequestExecutionLevel user
SetCompressor /SOLID lzma
ManifestDPIAware true

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Byleave"
!define LINK_KEY "Software\Classes\byleave"
!define MUI_ICON icon.ico
!define MUI_UNICON icon.ico
!define MUI_FINISHPAGE_RUN "$INSTDIR\byleave-app.exe"
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

Section
  SetOutPath "$INSTDIR"
  File "${FILES}/*"
  WriteUninstaller uninstall.exe
  CreateShortcut "$SMPROGRAMS\Byleave.lnk" "$INSTDIR\byleave-app.exe"

  WriteRegStr HKCU "${LINK_KEY}" "" "URL:Byleave"
  WriteRegStr HKCU "${LINK_KEY}" "URL Protocol" ""
  WriteRegStr HKCU "${LINK_KEY}\shell\open\command" "" '"$INSTDIR\byleave-app.exe" "%1"'

  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName Byleave
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "$INSTDIR\byleave-app.exe"
  WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
SectionEnd

; The data folder stays.
Section Uninstall
  ; Agents would otherwise go on calling a hook that is gone.
  nsExec::ExecToLog '"$INSTDIR\byleave.exe" setup --undo --yes'
  Delete "$SMPROGRAMS\Byleave.lnk"
  Delete "$INSTDIR\byleave*.exe"
  Delete "$INSTDIR\copyright.txt"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  DeleteRegKey HKCU "${LINK_KEY}"
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
SectionEnd
