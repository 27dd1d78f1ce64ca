# shellcheck shell=bash
# Bash completion for render-frames, render-test and image-diff. The flags come from each command's --help.
_render_frames() {
  local word=$2 flag=$3 choices=
  case $flag in
    --scene) choices=$("$1" --list 2>/dev/null | cut -d ' ' -f 1) ;;
    --profile) choices='exact default cross-driver lossy' ;;
    --pass) choices='color depth normal id nan' ;;
    --look) choices='shaded clay wireframe' ;;
    --*) choices=$("$1" --help | sed -n "s/^  ${flag//[^a-z-]/} \([a-z0-9|]*|[a-z0-9]*\).*/\1/p" | tr '|' ' ') ;;
  esac
  [[ $word == -* ]] && choices=$("$1" --help | grep -o '^  --[a-z0-9-]*')
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _render_frames render-frames render-test image-diff
